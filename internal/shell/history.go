package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/peterh/liner"

	"github.com/marrow/marrow/internal/escape"
)

const (
	private = 0o600
	// longestKept leaves pasted values out of the file.
	longestKept = 16 << 10
	// largestHistory is more than the file can grow to between two trims, in any real session.
	largestHistory = 64 << 20
)

// history is a file that gets each line at once, so that shells can share it and a crash loses nothing.
type history struct {
	path string // empty if there is none
	last string
}

// openHistory also returns the latest lines. After an error the history keeps nothing, but can be used.
func openHistory(path string) (*history, []string, error) {
	if path == "" || path == os.DevNull {
		return new(history), nil, nil
	}
	lines, err := readHistory(path)
	if err != nil {
		return new(history), nil, err
	}
	return &history{path: path}, lines, nil
}

func readHistory(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > largestHistory:
		return nil, fmt.Errorf("%q is not a history file", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(text, 0) || isRDB(text) {
		return nil, fmt.Errorf("%q is not a history file", path)
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	latest := lines[max(len(lines)-liner.HistoryLimit, 0):]
	if len(lines) > 2*liner.HistoryLimit {
		err = rewrite(path, strings.Join(latest, "\n")+"\n")
	}
	for i, line := range latest {
		latest[i] = escape.Text(line)
	}
	return latest, errors.Join(err, os.Chmod(path, private))
}

// rewrite replaces a file in one step, and keeps any link to it.
func rewrite(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, []byte(text), private)
}

// add gives up on the file after an error.
func (h *history) add(line string) error {
	if h.path == "" || line == h.last || len(line) > longestKept || isSecret(line) {
		return nil
	}
	h.last = line
	f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, private)
	if err == nil {
		_, err = f.WriteString(line + "\n")
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		h.path = ""
	}
	return err
}

// secrets gives for each command the words that bring a password with them. With none, it always may have one.
var secrets = map[string][]string{
	"auth":     nil,
	"acl":      {"setuser", "getuser", "deluser"},
	"config":   {"requirepass", "masterauth", "masteruser", "primaryauth", "primaryuser", "tls-key-file-pass", "tls-client-key-file-pass"},
	"hello":    {"auth"},
	"migrate":  {"auth", "auth2"},
	"sentinel": {"sentinel-pass", "sentinel-user", "auth-pass", "auth-user"},
}

// isSecret also judges a line that is mistyped or commented out.
func isSecret(line string) bool {
	words, _ := split(line)
	if words == nil {
		words = strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\"'#", r) })
	}
	if _, words = cutRepeat(words); len(words) == 0 {
		return false
	}
	marks, known := secrets[strings.ToLower(words[0])]
	return known && (marks == nil || slices.ContainsFunc(words, func(w string) bool { return slices.Contains(marks, strings.ToLower(w)) }))
}
