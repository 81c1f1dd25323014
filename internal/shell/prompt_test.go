package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/escape"
)

func TestCompletion(t *testing.T) {
	u := newUser(t)
	u.types(`MSET user:1 1 user:2 1 "a b" 1 ab 1 "e\x1b[" 1 "*star" 1 été 1`)
	for typed, want := range map[string][]string{
		"hgeta":                          {"hgetall "},
		"3 HGETA":                        {"HGETALL "},
		"insp":                           {"inspect "},
		"OBJECT EN":                      {"ENCODING "},
		"object encoding us":             {"user:1", "user:2"},
		"config set zset-max-listpack-e": {"zset-max-listpack-entries "},
		"help @ha":                       {"@hash "},
		"GET a":                          {`"a b"`, `"ab"`},
		`GET "a `:                        {`"a b" `},
		`GET 'a `:                        {`"a b" `},
		`GET "e\x1`:                      {`"e\x1b[" `},
		"GET *":                          {"*star "},
		"MGET été é":                     {"été "},
		"SET k us":                       nil,
		"SET k v KEE":                    {"KEEPTTL "},
		"INSPECT user:1":                 {"user:1 "},
		"INSPECT user:1 s":               {"svg "},
		"nope u":                         nil,
	} {
		head, choices, tail := u.complete(typed+"!", utf8.RuneCountInString(typed))
		assert.Equal(t, want, choices, typed)
		assert.True(t, strings.HasPrefix(typed, head))
		assert.Equal(t, "!", tail)
	}

	u.types("SELECT 1", "DEBUG POPULATE 1500")
	_, choices, _ := u.complete("GET k", 5)
	require.Len(t, choices, mostKeys+1)
	assert.Equal(t, "k...", choices[mostKeys])
}

// FuzzCompletion checks that a key can be typed as it is offered, and that no line upsets the completer.
func FuzzCompletion(f *testing.F) {
	for _, seed := range []string{"", "a b", `it's "x"\`, "\x1b\xff\ufffd\u202e", `GET "\`, "3 ", "a\r\n\x00", `GET "a"b c`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words, err := split("GET " + word(text))
		require.NoError(t, err)
		require.Equal(t, []string{"GET", text}, words)
		require.Equal(t, escape.Text(word(text)), word(text))
		isSecret(text)
		newUser(t).complete(text, utf8.RuneCountInString(text))
	})
}

func TestHistory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	h, lines, err := openHistory(path)
	require.NoError(t, err)
	assert.Empty(t, lines)
	kept := []string{"GET auth", "HELLO 3", "CONFIG SET maxmemory 1mb"}
	for _, line := range append(kept, kept[2], "auth x", ` "AUTH" u x`, `AUTH "x`, "2 AUTH x", "# AUTH x", "HELLO 3 auth u x",
		"config set maxmemory 1 RequirePass x", "ACL SETUSER u >x", "MIGRATE h 1 k 0 1 AUTH2 u x") {
		require.NoError(t, h.add(line))
	}
	if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
	_, lines, err = openHistory(path)
	require.NoError(t, err)
	assert.Equal(t, kept, lines)

	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("PING\r\n", 3000)+"\x1b\n"), 0o600))
	_, lines, err = openHistory(path)
	require.NoError(t, err)
	assert.Equal(t, `\x1b`, lines[999])
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("PING\n", 999)+"\x1b\n", string(text))

	require.NoError(t, os.WriteFile(path, []byte("REDIS0011"), 0o600))
	for _, wrong := range []string{path, t.TempDir()} {
		h, _, err = openHistory(wrong)
		assert.ErrorContains(t, err, "not a history file")
		assert.NoError(t, h.add("PING"))
	}
}
