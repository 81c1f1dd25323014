package main

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
)

const (
	partSize = 256 << 10   // before compression
	grace    = time.Minute // for which readers can finish a value that has been replaced
)

// Blobs caches large values. Every key has a TTL, so a Put that fails halfway leaks nothing for long.
type Blobs struct{ DB *store.DB }

// Put stores a value for a time, which must be positive.
func (b Blobs) Put(name string, value []byte, ttl time.Duration) error {
	if ttl <= 0 {
		return fmt.Errorf("the TTL must be positive, not %v", ttl)
	}
	var parts []string
	for part := range slices.Chunk(value, partSize) {
		packed, err := compress(part)
		if err != nil {
			return err
		}
		key := "part:" + rand.Text() // never reused, so writers that race cannot mix their parts
		if err := b.DB.SetBytes(key, packed, ttl+grace); err != nil {
			return err
		}
		parts = append(parts, key)
	}

	swap, err := b.DB.SetArgs("blob:"+name, strings.Join(parts, " "), store.SetArgs{TTL: ttl, Get: true})
	if err != nil {
		return err
	}
	for key := range strings.FieldsSeq(swap.Old.Value) {
		if _, err := b.DB.ExpireLT(key, grace); err != nil {
			return err
		}
	}
	return nil
}

// Get returns a value, or store.ErrNotFound if any of it has expired or been evicted.
func (b Blobs) Get(name string) ([]byte, error) {
	parts, err := b.DB.Get("blob:" + name)
	if err != nil {
		return nil, err
	}
	var value bytes.Buffer
	for key := range strings.FieldsSeq(parts) {
		packed, err := b.DB.Get(key)
		if err != nil {
			return nil, err
		}
		if err := expand(&value, packed); err != nil {
			return nil, err
		}
	}
	return value.Bytes(), nil
}

func compress(part []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(part)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func expand(w io.Writer, packed string) error {
	r, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return err
}
