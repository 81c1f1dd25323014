package inspect

import (
	"fmt"
	"html"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/sds"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
	"github.com/marrow/marrow/ziplist"
	"github.com/marrow/marrow/zset"
)

type (
	svgPage struct{}
	chart   struct{}
)

func (p Picture) SVG() string {
	return `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">` + html.EscapeString(printable(p.Title)) + `</text></svg>`
}

func Listpack(l *listpack.List) Picture {
	var s Strip
	for _, e := range l.Layout().Entries {
		s.Groups = append(s.Groups, Group{Cells: []Cell{{Text: fmt.Sprintf("% x", l.Bytes()[e.Offset:][:e.Head]), Note: e.Encoding, Tone: Meta}, {Text: e.Value, Tone: Data}}})
	}
	return Picture{Title: "listpack", Figures: []Figure{s}}
}

func Key(db *store.DB, key string) (Picture, error) {
	enc, err := db.ObjectEncoding(key)
	return Picture{Title: key + ": " + enc}, err
}

func Value(v object.Value) Picture                       { return Picture{Title: string(v.Encoding())} }
func SDS(sds.String) Picture                             { return Picture{Title: "sds"} }
func Intset(*intset.Set) Picture                         { return Picture{Title: "intset"} }
func Ziplist(*ziplist.List) Picture                      { return Picture{Title: "ziplist"} }
func HLL(*hll.Sketch) Picture                            { return Picture{Title: "HyperLogLog"} }
func Quicklist(*quicklist.List) Picture                  { return Picture{Title: "quicklist"} }
func Skiplist(*skiplist.List) Picture                    { return Picture{Title: "skiplist"} }
func Dict[K comparable, V any](*dict.Dict[K, V]) Picture { return Picture{Title: "dict"} }
func Rax[V any](*rax.Tree[V]) Picture                    { return Picture{Title: "rax"} }
func ZSet(*zset.Set) Picture                             { return Picture{Title: "zset"} }
func Stream(*stream.Stream) Picture                      { return Picture{Title: "stream"} }
func Bloom(*bloom.Filter) Picture                        { return Picture{Title: "Bloom filter"} }
func ScalableBloom(*bloom.Scalable) Picture              { return Picture{Title: "Bloom filter"} }
func CountingBloom(*bloom.Counting) Picture              { return Picture{Title: "Bloom filter"} }
func Cuckoo(*bloom.Cuckoo) Picture                       { return Picture{Title: "cuckoo filter"} }
func ScalableCuckoo(*bloom.ScalableCuckoo) Picture       { return Picture{Title: "cuckoo filter"} }
func (Strip) svg(*svgPage)                               {}
func (Strip) mermaid(*chart)                             {}
func (Slots) svg(*svgPage)                               {}
func (Slots) mermaid(*chart)                             {}
func (Lanes) svg(*svgPage)                               {}
func (Lanes) mermaid(*chart)                             {}
func (Tree) svg(*svgPage)                                {}
func (Tree) mermaid(*chart)                              {}
func (Table) svg(*svgPage)                               {}
func (Table) mermaid(*chart)                             {}
func (Bars) svg(*svgPage)                                {}
func (Bars) mermaid(*chart)                              {}
func (Grid) svg(*svgPage)                                {}
func (Grid) mermaid(*chart)                              {}
