package shell

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func notesIn(screen string) (notes []string) {
	for line := range strings.SplitSeq(screen, "\n") {
		if strings.Contains(line, " -> ") {
			notes = append(notes, line)
		}
	}
	return notes
}

func TestReasons(t *testing.T) {
	fill := func(n int, call string) string {
		return fmt.Sprintf(`EVAL "for i=1,%d do redis.call(%s) end" 0`, n, call)
	}
	const edited = "int -> raw (a string that is edited is always raw)"
	for _, c := range [][2]string{
		{"HSET k f v; HSET k g LONG", "listpack -> hashtable (a value of 65 bytes, over hash-max-listpack-value 64)"},
		{"HSET k f v; MULTI; HSET k LONG v; DEL k; EXEC", "listpack -> hashtable (a field of 65 bytes, over hash-max-listpack-value 64)"},
		{fill(600, "'HSET','k',i,i"), "listpack -> hashtable (513 fields, over hash-max-listpack-entries 512)"},
		{"HSET k f v; HEXPIRE k 100 FIELDS 1 f", "listpack -> listpackex (a field has a TTL)"},
		{"SADD k 1; SADD k a", "intset -> listpack (a member is not an integer)"},
		{"SADD k 1; SADD k LONG", "intset -> hashtable (a member is not an integer; a member of 65 bytes, over set-max-listpack-value 64)"},
		{fill(513, "'SADD','k',i"), "intset -> hashtable (513 members, over set-max-intset-entries 512)"},
		{fill(129, "'SADD','k','m'..i"), "listpack -> hashtable (129 members, over set-max-listpack-entries 128)"},
		{"SADD k a; SADD j 1; SUNIONSTORE k j", "listpack -> intset (the value was replaced)"},
		{"SELECT 4; ZADD k 1 a; ZADD k 1 LONG", "listpack -> skiplist (a member of 65 bytes, over zset-max-listpack-value 64)"},
		{"CONFIG SET zset-max-listpack-entries 1; ZADD k 1 a; ZADD k 1 b", "listpack -> skiplist (2 members, over zset-max-listpack-entries 1)"},
		{fill(200, "'RPUSH','k','LONG'"), "listpack -> quicklist (it would pass 8 KiB, which is list-max-listpack-size -2)"},
		{"CONFIG SET list-max-listpack-size 2; RPUSH k a b; RPUSH k c", "listpack -> quicklist (3 items, over list-max-listpack-size 2)"},
		{"CONFIG SET list-max-listpack-size 2; RPUSH k a b c; 2 BLPOP k 0", "quicklist -> listpack (it is down to half of list-max-listpack-size 2)"},
		{"SET k 1; APPEND k 2", edited},
		{`EVAL "redis.call('SELECT',7) redis.call('SET','k',1) redis.call('SETBIT','k',0,0)" 0`, edited},
		{"SET k a; MSET k 1 k 2", "embstr -> int (it is an integer)"},
		{"SET k " + strings.Repeat("v", 40) + "; SET k " + strings.Repeat("v", 41), "embstr -> raw (key and value together are over 41 bytes)"},
		{"SET k a; SET j 1; RENAME j k", "embstr -> int (the value was replaced)"},
		{fill(3000, "'PFADD','k',i"), "sparse -> dense (its registers no longer fit the sparse form; hll-sparse-max-bytes is 3000)"},
	} {
		lines := strings.Split(strings.ReplaceAll(c[0], "LONG", strings.Repeat("x", 65)), "; ")
		assert.Equal(t, []string{"k: " + c[1]}, notesIn(newUser(t).types(lines...)), c[0])
	}
}

func TestManyChangesAreCounted(t *testing.T) {
	screen := newUser(t).types(`EVAL "for i=1,25 do redis.call('SADD',i,1) redis.call('SADD',i,'a') end" 0`)
	assert.Len(t, notesIn(screen), mostNotes)
	assert.Contains(t, screen, "(and 5 more changes of encoding)")
}

// TestNotesFollowObjectEncoding runs random writes, and asks the store before and after each.
func TestNotesFollowObjectEncoding(t *testing.T) {
	u, random := newUser(t), rand.New(rand.NewPCG(7, 7))
	u.types("CONFIG SET hash-max-listpack-entries 3 set-max-intset-entries 2 set-max-listpack-entries 4 zset-max-listpack-entries 3 list-max-listpack-size 4")
	writes := []string{"HSET h % %", "SADD s %", "ZADD z 1 %", "RPUSH l %", "LPOP l", "SET k %", "APPEND k %"}
	values := []string{"1", "2", "3", "4", "a", "b", strings.Repeat("x", 70)}
	changes := 0
	for range 2000 {
		line := strings.ReplaceAll(writes[random.IntN(len(writes))], "%", values[random.IntN(len(values))])
		key := strings.Fields(line)[1]
		if random.IntN(8) == 0 {
			line = "DEL " + key
		}
		before, _ := u.db.ObjectEncoding(key)
		notes := notesIn(u.types(line))
		if after, _ := u.db.ObjectEncoding(key); before == "" || after == "" || before == after {
			require.Empty(t, notes, line)
		} else {
			require.Len(t, notes, 1, line)
			require.Contains(t, notes[0], fmt.Sprintf("%s: %s -> %s (", key, before, after))
			changes++
		}
	}
	assert.Greater(t, changes, 100)
}
