package explain

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/inspect"
)

var lessons = map[string]*Lesson{}

// lesson runs a topic once for all the tests, which must not change it.
func lesson(t *testing.T, name string) *Lesson {
	t.Helper()
	if testing.Short() && !slices.Contains([]string{"sds", "intset", "snapshot", "aof"}, name) {
		t.Skip("a long lesson, on one goroutine")
	}
	if lessons[name] == nil {
		topic, err := Find(name)
		require.NoError(t, err)
		lessons[name], err = topic.Run()
		require.NoError(t, err)
	}
	return lessons[name]
}

// taught reads the steps of one lesson, which are numbered from 1.
type taught struct {
	t *testing.T
	*Lesson
}

func study(t *testing.T, name string) taught { return taught{t, lesson(t, name)} }

func (l taught) row(step int, name string) []float64 {
	rows := l.Steps[step-1].Costs.Rows
	i := slices.IndexFunc(rows, func(c Cost) bool { return c.Name == name })
	require.GreaterOrEqual(l.t, i, 0, "step %d has no %q", step, name)
	return rows[i].values
}

func (l taught) is(step int, name string, want ...float64) {
	l.t.Helper()
	assert.Equal(l.t, want, l.row(step, name), "step %d, %s", step, name)
}

func (l taught) says(step int, want string) {
	l.t.Helper()
	assert.Contains(l.t, l.Steps[step-1].Notice, want)
}

func (l taught) figure(step, panel int) inspect.Figure {
	return l.Steps[step-1].Panels[panel].Picture.Figures[0]
}

func texts(row []inspect.Cell) string {
	return strings.Join(each(row, func(c inspect.Cell) string { return c.Text }), " ")
}

func (l taught) table(step, panel int) []string {
	return each(l.figure(step, panel).(inspect.Table).Rows, texts)
}

func (l taught) bars(step, panel int) []float64 {
	return each(l.figure(step, panel).(inspect.Bars).Bars, func(b inspect.Bar) float64 { return b.Value })
}

func TestCascade(t *testing.T) {
	l := study(t, "cascade")
	l.says(1, "take 253 bytes")
	l.says(2, "takes 254 bytes, so the next prevlen widens to 5")
	l.is(2, "Entries rewritten", 3)
	l.is(2, "Bytes added", 254+3*4)
	l.is(3, "Entries rewritten", 0)
	l.is(4, "Entries rewritten", 1000, 1, 0)
}

func TestSDS(t *testing.T) {
	l := study(t, "sds")
	l.says(1, "a 1-byte header")
	l.is(2, "Allocations", 0)
	assert.IsIncreasing(t, l.bars(3, 0))
	copied := l.row(3, "Bytes copied")
	assert.Less(t, copied[0], 2*500*16.0, "growth is amortized")
	assert.Greater(t, copied[1], 10*copied[0])
	l.is(4, "Header bytes", 1, 3, 5, 9)
}

func TestIntset(t *testing.T) {
	l := study(t, "intset")
	l.is(1, "Bytes moved", 2*2)
	l.is(1, "Bytes in the set", 8+5*2)
	l.is(2, "Bytes in the set", 8+6*4)
	l.is(3, "Bytes in the set", 8+5*4)
	l.is(3, "Bytes if built afresh", 8+5*2)
	assert.IsIncreasing(t, l.row(4, "Bytes a member"))
}

func TestRehash(t *testing.T) {
	l := study(t, "rehash")
	assert.Len(t, l.figure(2, 0).(inspect.Grid).Rows, 1)
	assert.Len(t, l.figure(2, 1).(inspect.Grid).Rows, 2)
	assert.Positive(t, l.row(3, "Buckets to go")[0])
	l.is(3, "Keys found by a lookup", l.row(3, "Keys")...)
	moved := l.row(4, "Most entries moved by one")
	assert.Greater(t, moved[1], 20_000.0)
	assert.Less(t, 50*moved[0], moved[1])
	l.is(5, "Keys seen once", 1000)
	l.is(5, "Keys missed", 0)
}

func TestSkiplist(t *testing.T) {
	l := study(t, "skiplist")
	assert.Equal(t, []string{"head eve 3 5", "eve hal 2 3", "hal ivy 1 1"}, l.table(2, 1), "the search uses every level")
	l.is(2, "Sum of their spans", l.row(2, "Rank, by the list")...)
	l.says(3, "need 3 towers")
	l.says(3, "which makes 4")
	levels := l.bars(4, 0)
	assert.InDelta(t, 0.25, levels[1]/levels[0], 0.02)
	assert.IsDecreasing(t, l.row(4, "Bytes a member"))
}

func TestQuicklist(t *testing.T) {
	l := study(t, "quicklist")
	l.is(1, "Nodes", 4)
	l.is(2, "Nodes after", 5)
	l.is(3, "Nodes compressed", 3)
	assert.Greater(t, l.row(3, "Memory saved")[0], 0.25)
	held, largest := l.row(4, "Bytes an item"), l.row(4, "Largest node, bytes")
	assert.Greater(t, held[0], 4*held[2])
	assert.Greater(t, largest[1], 8192.0)
	assert.LessOrEqual(t, largest[2], 8192.0)
}

func TestEncodings(t *testing.T) {
	l := study(t, "encodings")
	assert.Equal(t, []string{"intset", "listpack"}, l.Steps[0].Costs.Columns)
	assert.Equal(t, []string{"listpack", "hashtable"}, l.Steps[1].Costs.Columns)
	assert.Equal(t, []string{ // as in Redis 8.8
		"hash listpack hashtable 513 never",
		"set of integers intset hashtable 513 never",
		"set of words listpack hashtable 129 never",
		"sorted set listpack skiplist 129 never",
		"list listpack quicklist 683 340",
	}, l.table(3, 0))
	assert.Equal(t, []string{"listpack", "hashtable"}, l.Steps[3].Costs.Columns)
	assert.IsIncreasing(t, l.row(4, "Bytes a field"))
}

func TestBloom(t *testing.T) {
	l := study(t, "bloom")
	lit := 0
	for _, row := range l.figure(1, 1).(inspect.Grid).Rows {
		lit += countIf(row.Dots, func(d inspect.Dot) bool { return d.Changed })
	}
	l.is(1, "Bits set", float64(lit))
	l.is(2, "False negatives", 0)
	for i, asked := range []float64{0.1, 0.01, 0.001} {
		assert.LessOrEqual(t, l.row(3, "False positives")[i], asked)
	}
	assert.IsIncreasing(t, l.row(3, "Bits a key"))
	overfull := l.row(4, "False positives")
	assert.Greater(t, overfull[0], 0.5)
	assert.LessOrEqual(t, overfull[1], 0.01)
}

func TestHLL(t *testing.T) {
	l := study(t, "hll")
	l.is(1, "Repeats that change it", 0)
	size := l.row(2, "Bytes")
	assert.InDelta(t, 2999, size[0], 1)
	assert.Equal(t, 12304.0, size[1])
	assert.Less(t, slices.Max(l.row(3, "Error")), 2*0.0081)
	assert.InEpsilon(t, l.row(4, "True count")[0], l.row(4, "Estimate after a merge")[0], 2*0.0081)
}

func TestExpiry(t *testing.T) {
	l := study(t, "expiry")
	l.is(2, "Values returned", 0)
	l.is(2, "Keys freed", 1)
	l.is(2, "Expired keys still held", 2)
	l.is(3, "Keys freed", 2)
	l.is(3, "Expired keys still held", 0)
	regions := func(panel int) []inspect.Cell { return l.figure(3, panel).(inspect.Strip).Groups[0].Cells }
	for i, c := range regions(0) {
		assert.Equal(t, c.Tone == inspect.Special, c.Text != regions(1)[i].Text, "the sweep renews just the regions that were due")
	}
	assert.Less(t, l.row(4, "Keys read")[0], 1000.0)
	l.is(4, "Expired keys still held", 0)
}

func TestEviction(t *testing.T) {
	l := study(t, "eviction")
	order := func(step int) string { return texts(l.figure(step, 1).(inspect.Strip).Groups[0].Cells) }
	assert.Equal(t, "kiwi lime pear plum date sloe yuzu fig", order(1))
	assert.Equal(t, "lime pear plum date sloe yuzu fig new", order(2))
	assert.IsIncreasing(t, l.bars(3, 0))
	assert.Greater(t, l.bars(3, 0)[1], 0.8)

	const lru, lfu, adaptive = 1, 2, 3
	scans, changing, loop := l.row(4, "Favourites and scans"), l.row(4, "Changing favourites"), l.row(4, "A loop too long to fit")
	assert.Less(t, scans[lru], scans[lfu])
	assert.Less(t, changing[lfu], changing[lru])
	assert.Less(t, loop[lru], 0.05)
	for _, row := range l.Steps[3].Costs.Rows {
		assert.InDelta(t, slices.Max(row.values), row.values[adaptive], 0.02, row.Name)
	}
}

func TestSnapshot(t *testing.T) {
	l := study(t, "snapshot")
	l.is(1, "Regions saved", 0)
	l.is(2, "Regions saved by the writes", 3)
	l.is(2, "Regions saved by writing again", 0)
	assert.InDelta(t, 66, l.row(3, "Regions saved")[0], 2)
	assert.Equal(t, []string{"key:0 old old", "key:1 old new", "key:2 old (none)", "key:late (none) new"}, l.table(4, 0))
	l.is(4, "Keys in the file", 1500)
	l.is(4, "Values from after the cut", 0)
}

func TestAOF(t *testing.T) {
	l := study(t, "aof")
	assert.Contains(t, strings.Join(l.table(1, 0), ""), "PXAT↵$13↵1893459600000↵")
	assert.Regexp(t, `^\d+ #m1 [^#]*MULTI.*SET.*ada↵\$2↵70↵.*SET.*bob↵\$3↵130↵.*EXEC↵$`, strings.Join(l.table(2, 0), ""))
	l.is(2, "Syncs", 1)
	l.says(3, "100 and 100")
	assert.Equal(t, l.table(1, 0), l.table(3, 1))
	l.is(3, "Cuts that leave half a transfer", 0)
	l.says(4, "100 into 900")
	l.is(5, "Syncs", 100, 1)
}

func TestSlots(t *testing.T) {
	l := study(t, "slots")
	assert.Equal(t, []string{
		"user:1001 5712 node B", "{user:1001}:cart 5712 node B", "{user:1001}:orders 5712 node B", "{}user:1001 8204 node B",
	}, l.table(2, 0))
	assert.InDeltaSlice(t, []float64{1.0 / 3, 2.0 / 3}, l.row(3, "Share of the busiest node"), 0.01)
	assert.InDeltaSlice(t, []float64{7500, 7500, 7500, 7500}, l.bars(4, 1), 150)
	assert.InDeltaSlice(t, []float64{0.25, 0.75}, l.row(4, "Keys moved"), 0.01)
}
