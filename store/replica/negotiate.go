package replica

import (
	"strconv"

	"github.com/marrow/marrow/store"
)

// valkeyVersion is the release whose files marrow reads. Told of none, Valkey sends an older form, which has no field TTLs.
const valkeyVersion = "9.1.0"

// negotiate settles what only some primaries know of, or allow.
func (s *session) negotiate() error {
	if err := s.conn.offer("REPLCONF", "version", valkeyVersion); err != nil {
		return err
	}
	if err := s.conn.offer("REPLCONF", "rdb-no-compress", "1"); err != nil { // as Redis's own replicas do, to spare it the time
		return err
	}
	return unlessDeclined(s.adoptSparseLimit())
}

// adoptSparseLimit takes the one threshold that shows in the data: a HyperLogLog is a string, whose bytes depend on its form.
func (s *session) adoptSparseLimit() error {
	const name = "hll-sparse-max-bytes"
	settings, err := s.conn.words("CONFIG", "GET", name)
	if err != nil {
		return err
	}
	limit, err := strconv.ParseUint(valueOf(settings, name), 10, 31) // too large gives the largest
	if err != nil && limit == 0 || int(limit) == s.replica.Options().Encodings.HLLSparseMaxBytes {
		return nil
	}
	return s.replica.writer.Reconfigure(func(o *store.Options) { o.Encodings.HLLSparseMaxBytes = int(limit) })
}
