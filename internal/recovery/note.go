package recovery

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// NoteName names the aux field of an RDB file that holds a [Note], and starts such a comment in a manifest.
const NoteName = "marrow"

// Note is what marrow records beside its data. Redis ignores it, and drops it when it replaces the file.
type Note struct {
	Limits
	// Covers holds the fingerprints of the other sources that this one overrides.
	Covers []string `json:"covers,omitempty"`
	// Token, in a manifest, is what the next dump.rdb will carry, whose fingerprint is not yet known.
	Token string `json:"token,omitempty"`
	// Sizes holds the lengths of increments that take no more writes, by their seq.
	Sizes map[int64]int64 `json:"sizes,omitempty"`
	// Unsynced means that an fsync failed, so that bytes which can be read may never reach the disk.
	Unsynced bool `json:"unsynced,omitempty"`
}

// Limits are a store's bounds. Zero is none.
type Limits struct {
	Memory int64 `json:"maxmemory,omitempty"`
	Keys   int64 `json:"maxkeys,omitempty"`
}

// LimitsOf returns the bounds in force. It takes no lock.
func LimitsOf(db *store.DB) Limits { return limitsIn(db.Options()) }

func limitsIn(opts store.Options) Limits {
	return Limits{Memory: opts.MaxMemory, Keys: int64(opts.MaxKeys)}
}

// binding returns the limits that may refuse a source, and zero for the others. A store may be
// overdrawn, and may reload a little larger, so a limit that is no lower than it was never does.
func (l Limits) binding(s *Source) bridge.Need {
	var then Limits
	if s != nil && s.Note != nil {
		then = s.Note.Limits
	}
	lowered := func(now, then int64) int64 {
		if then > 0 && then <= now {
			return 0
		}
		return now
	}
	return bridge.Need{Memory: lowered(l.Memory, then.Memory), Keys: lowered(l.Keys, then.Keys)}
}

func (n Note) String() string {
	text, _ := json.Marshal(n) // no field can fail
	return string(text)
}

// Comment returns the note as a manifest holds it.
func (n Note) Comment() string { return NoteName + " " + n.String() }

func parseNote(text string) *Note {
	var n Note
	if json.Unmarshal([]byte(text), &n) != nil {
		return nil
	}
	return &n
}

func noteAmong(comments []string) *Note {
	for _, comment := range comments {
		if text, ok := strings.CutPrefix(comment, NoteName+" "); ok {
			return parseNote(text)
		}
	}
	return nil
}

// covers reports whether s was written in the knowledge of other.
func (s *Source) covers(other *Source) bool {
	return s != nil && s.Note != nil && slices.Contains(s.Note.Covers, other.Print)
}

// expects reports whether dump is the one that this log's owner was about to write.
func (s *Source) expects(dump *Source) bool {
	return s != nil && s.Note != nil && dump.Note != nil && s.Note.Token != "" && s.Note.Token == dump.Note.Token
}
