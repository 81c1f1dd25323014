package object

import "github.com/marrow/marrow/bloom"

// Bloom is a Bloom filter as a [Value].
type Bloom struct{ bloom.Scalable }

// Type returns [TypeBloom].
func (b *Bloom) Type() Type { return TypeBloom }

// Encoding returns [Raw], as Redis does for a module's type.
func (b *Bloom) Encoding() Encoding { return Raw }

// Clone returns a deep copy.
func (b *Bloom) Clone() *Bloom { return &Bloom{*b.Scalable.Clone()} }

// Cuckoo is a cuckoo filter as a [Value].
type Cuckoo struct{ bloom.ScalableCuckoo }

// Type returns [TypeCuckoo].
func (c *Cuckoo) Type() Type { return TypeCuckoo }

// Encoding returns [Raw], as Redis does for a module's type.
func (c *Cuckoo) Encoding() Encoding { return Raw }

// Clone returns a deep copy.
func (c *Cuckoo) Clone() *Cuckoo { return &Cuckoo{*c.ScalableCuckoo.Clone()} }
