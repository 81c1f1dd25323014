package rdb

import (
	"fmt"
	"sync"

	"github.com/marrow/marrow/internal/crc"
	"github.com/marrow/marrow/object"
)

// Dump returns a value as the payload of DUMP, which has no key and no deadline.
// It fails with a [*RefusedError] if the version cannot hold the value, or that is an empty collection.
func Dump(value object.Value, version Version) ([]byte, error) {
	return AppendDump(nil, value, version)
}

// AppendDump is [Dump] that appends to dst. With an error it returns dst as it was.
func AppendDump(dst []byte, value object.Value, version Version) ([]byte, error) {
	e, err := newEncoder(version, KeepFilters)
	if err != nil {
		return dst, err
	}
	out, k, refused := e.appendValue(append(dst, 0), value)
	if isEmpty(value) {
		refused = "an empty collection"
	}
	if refused != "" {
		return dst, &RefusedError{Version: e.version, What: string(refused)}
	}
	out[len(dst)] = byte(k)
	return seal(out, len(dst), e.version), nil
}

// AppendDumpString is [AppendDump] for a string, in the [Latest] version.
func AppendDumpString(dst []byte, text string) []byte {
	return seal(appendText(append(dst, byte(kindString)), text), len(dst), Latest)
}

// seal ends the payload that starts at an offset.
func seal(dst []byte, start int, version Version) []byte {
	dst = le.AppendUint16(dst, uint16(version))
	return le.AppendUint64(dst, crc.Update(0, dst[start:]))
}

// Restore returns the value in a payload of DUMP, from any version of Redis or Valkey, in the encoding that
// cfg gives it. The value keeps cfg, which may be nil for the defaults, and nothing of payload.
// An error is an [*Error]. It matches [ErrVersion] or [ErrChecksum] if the payload's last ten bytes are wrong.
func Restore(payload []byte, cfg *object.Config) (restored object.Value, err error) {
	err = Decode(payload, cfg, func(text string, value object.Value) { restored = own(text, value) })
	return restored, err
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode is [Restore] for a caller who copies the value anyway. Unless it fails, it calls put
// once, and lends a string or a compact collection as [Batch.Decode] does.
func Decode(payload []byte, cfg *object.Config, put func(text string, value object.Value)) error {
	d := decoders.Get().(*decoder)
	defer func() {
		*d = decoder{}
		decoders.Put(d)
	}()
	d.buf, d.cfg = payload, cfg
	text, value := d.payload()
	if d.err != nil {
		return d.err
	}
	put(text, value)
	return nil
}

func (d *decoder) payload() (text string, value object.Value) {
	d.unseal()
	d.skim = true
	op := d.byte()
	if op == opKeyMeta && !d.valkey {
		for _, name := range d.keyMeta() {
			d.cannotHold(KeyMetadata, name)
		}
		op = d.byte()
	}
	k, start := d.kind(op), d.at
	if d.value(k); d.err != nil {
		return "", nil
	}
	d.at, d.skim = start, false
	if text, value = d.value(k); value == nil && k != kindString {
		d.corrupt("an empty collection")
	}
	return text, value
}

// unseal checks the version and the checksum that end a payload, and takes them off.
func (d *decoder) unseal() {
	const versionSize = 2
	end := len(d.buf) - versionSize - checksumSize
	if end < 0 {
		d.fail(fmt.Errorf("%w: %d bytes are too few for a payload", ErrVersion, len(d.buf)))
		return
	}
	d.at = end
	version, said := Version(le.Uint16(d.buf[end:])), le.Uint64(d.buf[end+versionSize:])
	switch {
	case version > Latest && version != Valkey9:
		d.fail(fmt.Errorf("%w: version %d", ErrVersion, version))
	case said != 0 && said != crc.Update(0, d.buf[:end+versionSize]):
		d.fail(ErrChecksum)
	default:
		d.buf, d.at, d.valkey = d.buf[:end], 0, version == Valkey9
	}
}
