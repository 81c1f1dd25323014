package aof

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const redisManifest = `# ours
file appendonly.aof.2.base.rdb seq 2 type b
file appendonly.aof.3.base.rdb seq 1 type h
file "my \x22log\x22.4.incr.aof" seq 4 type i startoffset 0 endoffset 93
file appendonly.aof.5.incr.aof seq 5 type i startoffset 93 future "a b"
`

func TestManifest(t *testing.T) {
	for _, text := range []string{
		redisManifest,
		"\ufeff" + strings.ReplaceAll(redisManifest, "\n", "\r\n\r\n"),
		strings.NewReplacer("file ", " FILE\t", "seq 2 type b", "Type B seq 2", `\x22`, `\"`).Replace(strings.TrimSpace(redisManifest)),
	} {
		m, err := ReadManifest(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, redisManifest, string(m.Bytes()))
		assert.Equal(t, []Part{
			{Name: "appendonly.aof.2.base.rdb", Seq: 2},
			{Name: `my "log".4.incr.aof`, Seq: 4, Extra: []string{"startoffset", "0", "endoffset", "93"}},
			{Name: "appendonly.aof.5.incr.aof", Seq: 5, Extra: []string{"startoffset", "93", "future", "a b"}},
		}, m.Parts())
		assert.Equal(t, Part{Name: "appendonly.aof.4.base.rdb", Seq: 4}, m.NextBase())
		assert.Equal(t, Part{Name: "appendonly.aof.6.incr.aof", Seq: 6}, m.NextIncrement())
	}
}

func TestFirstManifest(t *testing.T) {
	m := Manifest{Comments: []string{"a\nfile"}}
	m.Increments = append(m.Increments, m.NextIncrement())
	assert.Equal(t, "#a\n#file\nfile appendonly.aof.1.incr.aof seq 1 type i\n", string(m.Bytes()))
	assert.Equal(t, m.Increments, m.Parts())
	assert.Equal(t, "appendonly.aof.1.base.rdb", m.NextBase().Name)
}

func TestBadManifests(t *testing.T) {
	for want, texts := range map[string][]string{
		"names no base": {"", "# only\n", "file a seq 1 type h"},
		"not a name in": {
			"file ../a seq 1 type i", "file /a seq 1 type h", `file a\b seq 1 type i`, "file .. seq 1 type h",
			"file . seq 1 type h", `file "a\x2fb" seq 1 type i`, `file "a\x00" seq 1 type i`, "seq 1 type i",
		},
		"is not from 1":       {"file a type i", "file a seq 0 type i", "file a seq 9223372036854775807 type i"},
		"is not b, h or i":    {"file a seq 1", "file a seq 1 type x"},
		"has no value":        {"file a seq 1 type"},
		"unbalanced":          {`file "a seq 1 type i`, "\x00\x00"},
		"second base":         {"file a seq 1 type b\nfile b seq 2 type b"},
		"seq 1 follows seq 2": {"file a seq 2 type i\nfile b seq 1 type i"},
		"line 2 ":             {"file a seq 1 type b\nfile A seq 1 type h"},
		"its checksum":        {"file a seq 1 type i\n#crc32c 00000000"},
		"larger than":         {strings.Repeat("#", maxManifest+1)},
	} {
		for _, text := range texts {
			_, err := ReadManifest(strings.NewReader(text))
			assert.ErrorContains(t, err, want, "%.80q", text)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(redisManifest)
	f.Add(redisManifest + "#" + seal([]byte(redisManifest)) + "\nfile added seq 6 type i")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := ReadManifest(strings.NewReader(text)); err == nil {
			again, err := ReadManifest(bytes.NewReader(m.Bytes()))
			require.NoError(t, err)
			require.Equal(t, m, again)
		}
	})
}
