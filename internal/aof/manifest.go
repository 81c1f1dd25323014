package aof

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The names that Redis uses by default.
const (
	Dir          = "appendonlydir"
	ManifestName = prefix + ".manifest"

	prefix = "appendonly.aof"
)

const (
	maxManifest = 16 << 20
	maxSeq      = math.MaxInt64 / 2 // so that there is always a next one
	sealTag     = "crc32c "
)

// A Manifest lists the files of a log.
type Manifest struct {
	// Comments are lines, without their '#'.
	Comments []string
	// Base is the data that the increments apply to, if there is any.
	Base *Part
	// History is files that a rewrite has replaced.
	History []Part
	// Increments are in order.
	Increments []Part
	// Sealed means that a last comment holds a checksum of the lines before it. Without
	// one, a single changed byte can turn a file's line into a comment, or into history.
	Sealed bool
}

// A Part is a file in the manifest's folder.
type Part struct {
	Name string
	Seq  int64
	// Extra is the line's other fields, such as startoffset, as pairs of name and value.
	Extra []string
}

// ReadManifest reads a manifest of Redis's, Valkey's or ours.
func ReadManifest(r io.Reader) (*Manifest, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxManifest+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxManifest {
		return nil, fmt.Errorf("the manifest is larger than %d MiB", maxManifest>>20)
	}
	m, names, number := &Manifest{}, map[string]bool{}, 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		number++
		if err := m.addLine(line, names); err != nil {
			return nil, fmt.Errorf("line %d of the manifest: %w", number, err)
		}
	}
	if m.Base == nil && len(m.Increments) == 0 {
		return nil, errors.New("the manifest names no base and no increment")
	}
	return m, nil
}

func (m *Manifest) addLine(line string, names map[string]bool) error {
	if comment, ok := strings.CutPrefix(strings.TrimLeft(line, blanks), "#"); ok {
		return m.addComment(strings.TrimRight(comment, crlf))
	}
	words, err := splitWords(line)
	if err != nil || len(words) == 0 {
		return err
	}
	part, kind, err := parsePart(words)
	if err != nil {
		return err
	}
	// History gets deleted, so it must not share a file with the rest, even where case is ignored.
	folded := strings.ToLower(part.Name)
	if names[folded] {
		return fmt.Errorf("%.100q is listed twice", part.Name)
	}
	names[folded] = true
	return m.add(part, kind)
}

func (m *Manifest) addComment(comment string) error {
	switch {
	case !strings.HasPrefix(comment, sealTag):
		m.Comments = append(m.Comments, comment)
	case m.Sealed || strings.TrimRight(comment, blanks) != seal(m.Bytes()):
		return errors.New("the lines before it do not match its checksum: mend them, or if they are as you mean them, delete it")
	default:
		m.Sealed = true
	}
	return nil
}

func seal(text []byte) string { return fmt.Sprintf("%s%08x", sealTag, checksum(text)) }

func (m *Manifest) add(part Part, kind string) error {
	switch kind {
	case "b":
		if m.Base != nil {
			return errors.New("there is a second base")
		}
		m.Base = &part
	case "h":
		m.History = append(m.History, part)
	case "i":
		if n := len(m.Increments); n > 0 && part.Seq <= m.Increments[n-1].Seq {
			return fmt.Errorf("seq %d follows seq %d", part.Seq, m.Increments[n-1].Seq)
		}
		m.Increments = append(m.Increments, part)
	default:
		return fmt.Errorf("type %.100q is not b, h or i", kind)
	}
	return nil
}

func parsePart(words []string) (part Part, kind string, err error) {
	if len(words)%2 != 0 {
		return part, "", fmt.Errorf("%.100q has no value", words[len(words)-1])
	}
	var seq string
	for pair := range slices.Chunk(words, 2) {
		switch strings.ToLower(pair[0]) {
		case "file":
			part.Name = pair[1]
		case "seq":
			seq = pair[1]
		case "type":
			kind = strings.ToLower(pair[1])
		default:
			part.Extra = append(part.Extra, pair...)
		}
	}
	if !filepath.IsLocal(part.Name) || part.Name == "." || strings.ContainsAny(part.Name, "/\\\x00") {
		return part, "", fmt.Errorf("file %.100q is not a name in the manifest's folder", part.Name)
	}
	if part.Seq, err = strconv.ParseInt(seq, 10, 64); err != nil || part.Seq < 1 || part.Seq > maxSeq {
		return part, "", fmt.Errorf("seq %.100q is not from 1 to %d", seq, int64(maxSeq))
	}
	return part, kind, nil
}

// Bytes returns the manifest's text.
func (m *Manifest) Bytes() []byte {
	var text []byte
	for _, comment := range m.Comments {
		text = append(text, "#"+strings.ReplaceAll(comment, "\n", "\n#")+"\n"...)
	}
	if m.Base != nil {
		text = m.Base.appendTo(text, 'b')
	}
	for _, part := range m.History {
		text = part.appendTo(text, 'h')
	}
	for _, part := range m.Increments {
		text = part.appendTo(text, 'i')
	}
	if m.Sealed {
		text = append(text, "#"+seal(text)+"\n"...)
	}
	return text
}

func (p Part) appendTo(text []byte, kind rune) []byte {
	text = fmt.Appendf(text, "file %s seq %d type %c", quoteWord(p.Name), p.Seq, kind)
	for _, word := range p.Extra {
		text = append(text, " "+quoteWord(word)...)
	}
	return append(text, '\n')
}

// Parts returns the base and the increments, in the order of replay.
func (m *Manifest) Parts() []Part {
	if m.Base == nil {
		return slices.Clone(m.Increments)
	}
	return append([]Part{*m.Base}, m.Increments...)
}

// NextBase returns the part for a new base, under a name that m does not use.
func (m *Manifest) NextBase() Part {
	if m.Base == nil {
		return m.unused(0, "base.rdb")
	}
	return m.unused(m.Base.Seq, "base.rdb")
}

// NextIncrement returns the part for a new increment, under a name that m does not use.
func (m *Manifest) NextIncrement() Part {
	if len(m.Increments) == 0 {
		return m.unused(0, "incr.aof")
	}
	return m.unused(m.Increments[len(m.Increments)-1].Seq, "incr.aof")
}

func (m *Manifest) unused(seq int64, suffix string) Part {
	used := map[string]bool{}
	for _, part := range append(m.Parts(), m.History...) {
		used[strings.ToLower(part.Name)] = true
	}
	for {
		seq++
		if name := fmt.Sprintf("%s.%d.%s", prefix, seq, suffix); !used[name] {
			return Part{Name: name, Seq: seq}
		}
	}
}
