package cache_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
)

func save[K comparable, V any](t *testing.T, c *cache.Cache[K, V], n int) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, c.Save(&file, n))
	return &file
}

func TestRestoreKeepsDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, options{NotFoundTTL: time.Hour})
		for key, ttl := range map[string]time.Duration{"brief": 10 * time.Second, "half": 30 * time.Second, "ever": 0, "newer": 0} {
			require.NoError(t, c.SetWithTTL(key, 1, ttl))
		}
		_, _ = c.Load(forever, "absent", giving(0, cache.ErrNotFound))
		time.Sleep(5 * time.Second)
		file := save(t, c, 0)
		time.Sleep(15 * time.Second)

		c = open(t, options{})
		require.NoError(t, c.Set("newer", 2))
		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Restore(file)))
		time.Sleep(10*time.Second - time.Millisecond)
		assert.Equal(t, map[string]int{"half": 1, "ever": 1, "newer": 2}, maps.Collect(c.All()))
		time.Sleep(time.Millisecond)
		assert.False(t, c.Contains("half"))
	})
}

func TestTheHottestAreSavedAndRestoredFirst(t *testing.T) {
	c, hot := open(t, options{}), map[string]int{}
	for i := range 500 {
		require.NoError(t, c.Set(name(i), i))
	}
	for i := range 10 {
		hot[name(i*30)], _ = c.Get(name(i * 30))
	}
	for saved, room := range map[int]int{10: 1000, 0: 10} {
		other := open(t, options{MaxEntries: room})
		assert.Equal(t, outcome{10, nil}, outcomeOf(other.Restore(save(t, c, saved))))
		assert.Equal(t, hot, maps.Collect(other.All()))
	}
}

// The file was written by the first release, and is never made again.
func TestVersionOneOpensAndDamageDoesNot(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.cache")
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		c := open(t, options{})
		for i := range file {
			flipped := slices.Clone(file)
			flipped[i] ^= 0x10
			for _, damaged := range [][]byte{file[:i], flipped, append(slices.Clone(file), file[i])} {
				_, err := c.Restore(bytes.NewReader(damaged))
				require.ErrorIs(t, err, cache.ErrCorrupt)
			}
		}
		assert.Equal(t, outcome{0, errDown}, outcomeOf(c.Restore(io.MultiReader(bytes.NewReader(file[:9]), iotest.ErrReader(errDown)))))
		_, err = open(t, cache.Options[string, string]{}).Restore(bytes.NewReader(file))
		assert.ErrorContains(t, err, "types")
		require.Zero(t, c.Len())

		assert.Equal(t, outcome{2, nil}, outcomeOf(c.Restore(bytes.NewReader(file))))
		assert.Equal(t, map[string]int{"ever": 1, "hour": 2}, maps.Collect(c.All()))
		time.Sleep(time.Hour)
		assert.Equal(t, map[string]int{"ever": 1}, maps.Collect(c.All()))
	})
}

func TestSaveRefusesWhatGobWouldChange(t *testing.T) {
	type row struct {
		Flag   *bool
		When   time.Time
		Next   *row
		Parts  map[string][]row
		hidden int
	}
	c := open(t, cache.Options[string, *row]{})
	good := map[string]*row{"full": {Flag: new(true), When: time.Unix(1, 0).UTC(), Next: &row{}}, "zero": {}, "nil": nil}
	for key, value := range good {
		require.NoError(t, c.Set(key, value))
	}
	other := open(t, cache.Options[string, *row]{})
	assert.Equal(t, outcome{3, nil}, outcomeOf(other.Restore(save(t, c, 0))))
	assert.Equal(t, good, maps.Collect(other.All()))

	loop := &row{}
	loop.Next = loop
	for want, value := range map[string]*row{"Flag": {Flag: new(false)}, "hidden": {Parts: map[string][]row{"": {{hidden: 1}}}}, "itself": loop} {
		require.NoError(t, c.Set("bad", value))
		assert.ErrorContains(t, c.Save(io.Discard, 0), want)
	}
}

// FuzzRestore mends the checksum, which would otherwise hide the decoder.
func FuzzRestore(f *testing.F) {
	file, err := os.ReadFile("testdata/version1.cache")
	require.NoError(f, err)
	f.Add(file[:len(file)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		c := open(t, options{MaxEntries: 2, Sliding: true})
		sum := crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))
		added, _ := c.Restore(bytes.NewReader(binary.LittleEndian.AppendUint32(slices.Clone(body), sum)))
		assert.LessOrEqual(t, c.Len(), added)
	})
}
