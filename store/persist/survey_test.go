package persist_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

// An asker is a connection to marrow or to a real server. It returns the leaves of a reply, in order.
type asker func(args ...string) ([]string, error)

// askerOf returns a connection, which the store's Close ends.
func askerOf(db *store.DB) asker {
	conn := command.New(db, script.Commands(script.Options{})).Conn()
	return func(args ...string) ([]string, error) {
		reply, err := conn.Do(context.Background(), args...)
		return leavesOf(nil, reply), err
	}
}

// readerOf costs far less to make, and is enough for a survey.
func readerOf(db *store.DB) asker {
	return func(args ...string) (leaves []string, err error) {
		switch args[0] {
		case "SELECT":
			index, _ := strconv.Atoi(args[1])
			db, err = db.Select(index)
			return nil, err
		case "INFO":
			var text []byte
			for i, d := range db.Stats().Databases {
				text = fmt.Appendf(text, "db%d:keys=%d ", i, d.Keys)
			}
			return []string{string(text)}, nil
		}
		reply, err := command.Do(context.Background(), db, args...)
		return leavesOf(nil, reply), err
	}
}

func leavesOf(leaves []string, reply command.Reply) []string {
	switch reply.Kind() {
	case command.KindArray, command.KindMap, command.KindSet:
		for item := range reply.All() {
			leaves = leavesOf(leaves, item)
		}
		return leaves
	default:
		return append(leaves, reply.Text())
	}
}

// lines runs commands whose arguments are between spaces, and stops at an error.
func (ask asker) lines(lines ...string) error {
	for _, line := range lines {
		if _, err := ask(strings.Split(line, " ")...); err != nil {
			return fmt.Errorf("%s: %w", line, err)
		}
	}
	return nil
}

// A surveyor reads everything through commands, so that it owes nothing to the formats under test.
type surveyor struct {
	t     testing.TB
	ask   asker
	exact bool // also read what only marrow can be asked, or is known to keep
}

var usedDatabase = regexp.MustCompile(`db(\d+):keys=[1-9]`)

// survey describes each key of each database, under a name such as "0 key". It leaves database 0 selected.
func (s surveyor) survey() map[string]string {
	keys := map[string]string{}
	defer s.must("SELECT", "0")
	for _, match := range usedDatabase.FindAllStringSubmatch(s.must("INFO", "keyspace")[0], -1) {
		db := match[1]
		s.must("SELECT", db)
		for _, key := range s.must("KEYS", "*") {
			kind := s.must("TYPE", key)[0]
			text := fmt.Sprintf("%s %q", kind, s.value(kind, key))
			if text == "hash []" {
				continue // its fields have expired, and as in Redis it is listed until a sweep
			}
			if deadline := s.must("PEXPIRETIME", key)[0]; deadline != "-1" {
				text += " until " + deadline
			}
			keys[db+" "+key] = text
		}
	}
	return keys
}

func (s surveyor) must(args ...string) []string {
	leaves, err := s.ask(args...)
	if err != nil {
		require.NoError(s.t, err, "%q", args)
	}
	return leaves
}

func (s surveyor) value(kind, key string) []string {
	switch kind {
	case "string":
		return s.must("GET", key)
	case "list":
		return s.must("LRANGE", key, "0", "-1")
	case "set":
		return slices.Sorted(slices.Values(s.must("SMEMBERS", key)))
	case "zset":
		return s.must("ZRANGE", key, "0", "-1", "WITHSCORES")
	case "hash":
		return s.hash(key)
	case "stream":
		return s.stream(key)
	case "MBbloom--":
		return s.filter("BF", key)
	default:
		return s.filter("CF", key)
	}
}

func (s surveyor) hash(key string) (fields []string) {
	for pair := range slices.Chunk(s.must("HGETALL", key), 2) {
		text := pair[0] + "=" + pair[1]
		if deadline := s.must("HPEXPIRETIME", key, "FIELDS", "1", pair[0])[0]; deadline != "-1" {
			text += " until " + deadline
		}
		fields = append(fields, text)
	}
	slices.Sort(fields)
	return fields
}

// unkept are the fields of XINFO that a log does not carry, as in Redis, and the counts of idempotent IDs,
// which include lapsed ones until a load drops them.
var unkept = strings.Fields("radix-tree-keys radix-tree-nodes seen-time active-time iids-duplicates pids-tracked iids-tracked")

func (s surveyor) stream(key string) []string {
	if s.exact {
		info := s.must("XINFO", "STREAM", key, "FULL", "COUNT", "0")
		for i, leaf := range info {
			if slices.Contains(unkept, leaf) {
				info[i+1] = ""
			}
		}
		return info
	}
	info, leaves := s.must("XINFO", "STREAM", key), s.must("XRANGE", key, "-", "+")
	for _, name := range []string{"last-generated-id", "max-deleted-entry-id", "entries-added"} {
		leaves = append(leaves, info[slices.Index(info, name):][:2]...)
	}
	groups := s.must("XINFO", "GROUPS", key)
	for i := 0; i < len(groups); i += 2 {
		switch groups[i] {
		case "name":
			leaves = append(leaves, "group", groups[i+1])
			for entry := range slices.Chunk(s.must("XPENDING", key, groups[i+1], "-", "+", "1000000"), 4) {
				leaves = append(leaves, entry[0], entry[1], entry[3]) // not the idle time
			}
		case "consumers", "last-delivered-id":
			leaves = append(leaves, groups[i:][:2]...)
		}
	}
	return leaves
}

func (s surveyor) filter(family, key string) []string {
	leaves := s.must(family+".INFO", key)
	leaves = slices.Delete(leaves, slices.Index(leaves, "Size"), slices.Index(leaves, "Size")+2) // in memory
	for cursor := "0"; s.exact; {
		chunk := s.must(family+".SCANDUMP", key, cursor)
		if cursor = chunk[0]; cursor == "0" {
			break
		}
		leaves = append(leaves, chunk[1])
	}
	return leaves
}

func surveyOf(t testing.TB, db *store.DB) map[string]string {
	return surveyor{t: t, ask: readerOf(db)}.survey()
}
