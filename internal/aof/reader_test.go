package aof

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var redisLog = "#TS:1700000000\r\n" + commands("SELECT 0", "SET r 1", "MULTI", "INCR r", "SELECT 1") +
	"#TS:1700000001\r\n" + commands("INCR r", "EXEC", "DEL r")

// ourLog was opened twice, and has a value that is a log.
func ourLog(tb testing.TB) string {
	inner := extend(tb, "", commands("SET i 1"), commands("SET i 2"))
	file := extend(tb, "", commands("SET a 1"), commands("MULTI", "INCR a", "DEL b", "EXEC"), encode("SET", "log", inner))
	return extend(tb, file, commands("SET c 3"), commands("MULTI", "SET d 4", "SET e 5", "EXEC"))
}

// unitAt returns the index of the unit that holds an offset.
func (r result) unitAt(offset int) int {
	return sort.Search(len(r.offsets), func(i int) bool { return r.offsets[i] > int64(offset) }) - 1
}

func noise(rng *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return string(b)
}

func TestFormatIsFixed(t *testing.T) {
	var f memoryFile
	l := NewLog(&f, End{salt: 0x5f3a9c}, No)
	add(l, "SET k v")
	add(l, "DEL k")
	require.NoError(t, l.Close())
	assert.Equal(t, "#m1 5f3a9c 0 32 37a899c2 84b0ca45\r\n"+commands("select 0", "SET k v")+"#m1 5f3a9c 55 14 a9e1c610 041000d8\r\n"+commands("DEL k"), f.String())
}

func TestHeaderRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for bits := range 4 * maxDigits {
		h := header{salt: newSalt(), sum: rng.Uint32(), offset: 1<<bits - 1, length: rng.Int64N(2 << bits)}
		line := h.appendTo(nil)
		assert.True(t, hasPrefix(line, fmt.Sprintf("#m1 %06x %x %x %08x ", h.salt, h.offset, h.length, h.sum)), "%q", line)
		got, size := parseHeader(line)
		assert.Equal(t, h, got)
		assert.Len(t, line, size+len(crlf))
	}
}

func TestReadsRedis(t *testing.T) {
	res := read(t, "# a note\n"+redisLog)
	assert.Equal(t, []string{"SELECT 0", "SET r 1", "INCR r; SELECT 1; INCR r", "DEL r"}, res.units)
	assert.Equal(t, End{Offset: int64(len(redisLog)) + 9, Plain: true}, res.end)
}

func TestEveryCutIsATornTail(t *testing.T) {
	testenv.SkipIfShort(t)
	own := ourLog(t)
	for name, file := range map[string]string{
		"ours":                 own,
		"Redis's":              redisLog,
		"both":                 extend(t, own+redisLog, commands("SET z 1")),
		"holding itself":       extend(t, own, encode("SET", "k", own+redisLog)),
		"holding a longer log": extend(t, "", encode("SET", "k", own[len(own)/2:])),
		"Redis's holding ours": redisLog + encode("SET", "k", own),
	} {
		all := read(t, file)
		require.Nil(t, all.damage, name)
		for cut := range len(file) {
			for _, zeros := range []string{"", "\x00", strings.Repeat("\x00", 600)} {
				res, n := read(t, file[:cut]+zeros), all.unitAt(cut)
				require.Nil(t, res.damage, "%s cut at %d", name, cut)
				require.True(t, slices.Equal(all.units[:n], res.units), "%s cut at %d", name, cut)
				require.Equal(t, int64(cut+len(zeros)), res.end.Offset+res.end.Torn)
			}
			if cut%7 == 0 {
				res := read(t, extend(t, file[:cut], commands("SET after 1")))
				require.Equal(t, append(slices.Clone(all.units[:all.unitAt(cut)]), "select 0; SET after 1"), res.units)
			}
		}
	}
}

func TestNoiseInTheLastUnitIsATornTail(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, file := range []string{ourLog(t), extend(t, "", commands("SET a 1"))} {
		all := read(t, file)
		n := len(all.units) - 1
		for from := int(all.offsets[n]); from < len(file); from++ {
			for _, size := range []int{4, 45, 300} {
				res := read(t, file[:from]+noise(rng, size)+file[min(from+size, len(file)):])
				require.Nil(t, res.damage, "%d bytes at %d", size, from)
				require.Len(t, res.units, n)
				require.Equal(t, all.offsets[n], res.end.Offset)
			}
		}
		for first := range 256 {
			res := read(t, file+string([]byte{byte(first)})+noise(rng, 99))
			require.Nil(t, res.damage)
			require.Equal(t, all.units, res.units)
		}
	}
}

// changes yields a file with the byte at an offset replaced, removed or preceded by another.
func changes(file string, at int) (changed []string) {
	for _, c := range []byte{file[at] ^ 1, file[at] ^ 0x20, ^file[at], 0, '\n', '#', '*', '9'} {
		if c != file[at] {
			changed = append(changed, file[:at]+string([]byte{c})+file[at+1:], file[:at]+string([]byte{c})+file[at:])
		}
	}
	return append(changed, file[:at]+file[at+1:])
}

func TestEveryChangedByteIsFound(t *testing.T) {
	testenv.SkipIfShort(t)
	own := ourLog(t)
	all := read(t, own)
	for _, rest := range []string{"", commands("SELECT 0", "SET r 1")} {
		for at := range len(own) {
			for _, file := range changes(own, at) {
				first := at
				for first < min(len(own), len(file)) && file[first] == own[first] {
					first++
				}
				if first == len(own) {
					continue // the byte was added at the end
				}
				res, n := read(t, file+rest), all.unitAt(first)
				if n == len(all.units)-1 && !strings.HasSuffix(file, own[all.offsets[n]:]) && rest == "" {
					require.Len(t, res.units, n, "%q", file)
					require.Nil(t, res.damage, "%q", file)
					continue
				}
				require.NotNil(t, res.damage, "%q", file+rest)
				require.Equal(t, all.offsets[n], res.damage.Offset, "%q", file+rest)
				require.Len(t, res.units, n)
			}
		}
	}
}

func TestRemovedAndRepeatedBytesAreDamage(t *testing.T) {
	file := extend(t, ourLog(t), encode("SET", "long", strings.Repeat("v", 300)), commands("DEL a"))
	all := read(t, file)
	last := int(all.offsets[len(all.offsets)-1])
	cuts := []int{last - 200, last - 5}
	for _, offset := range all.offsets {
		cuts = append(cuts, int(offset), min(int(offset)+20, last), min(int(offset)+50, last))
	}
	for _, from := range cuts {
		for _, to := range cuts {
			if from != to {
				require.NotNil(t, read(t, file[:from]+file[to:]).damage, "%d to %d", from, to)
			}
		}
		assert.NotNil(t, read(t, file[:from]+commands("SELECT 0", "FLUSHALL")+file[from:]).damage, "at %d", from)
	}
}

func TestAHeaderThatBecameAnAnnotationIsDamage(t *testing.T) {
	file := ourLog(t)
	for _, at := range read(t, file).offsets {
		end := int(at) + strings.Index(file[at:], crlf)
		res := read(t, file[:at]+timestamp+strings.Repeat("1", end-int(at)-len(timestamp))+file[end:])
		assert.NotNil(t, res.damage, "at %d", at)
	}
}

func TestDamage(t *testing.T) {
	own, newer := ourLog(t), "#m2 anything "
	for reason, files := range map[string][]string{
		"a command is malformed": {
			redisLog + "garbage", redisLog + "\x00\x00x", redisLog + commands("EXEC"), redisLog + "*0\r\n",
			redisLog + commands("MULTI", "MULTI"), redisLog + "*1\r\n$-1\r\n", redisLog + "*1\r\n$1\r\nxy\r\n",
			redisLog + "*1\r\n$" + strings.Repeat("9", 30) + crlf, redisLog + "#" + strings.Repeat("x", 2000) + crlf,
		},
		"and the log goes on": {
			strings.ReplaceAll(own, crlf, "\n"), strings.ReplaceAll(own, "\n", crlf), strings.ReplaceAll(redisLog, crlf, "\n"),
			"x" + commands("SELECT 0", "SET a 1")[1:], strings.Repeat("x", 40) + redisLog[40:],
			strings.Replace(extend(t, commands("SET k 0123456789"), commands("DEL k")), "$10", "$990", 1),
		},
		"added or removed": {own + own},
		"a later version":  {own + fmt.Sprintf("%s%08x\r\n", newer, checksum([]byte(newer)))},
		"other than":       {extend(t, "", "text")},
	} {
		for _, file := range files {
			res := read(t, file)
			require.NotNil(t, res.damage, "%q", file)
			assert.ErrorContains(t, res.damage, reason, "%q", file)
			assert.ErrorContains(t, res.damage, fmt.Sprintf(`"log" is damaged at offset %d`, res.end.Offset))
		}
	}
}

func TestRedisAppendsToWhatItKeptOfATornUnit(t *testing.T) {
	before := extend(t, "", commands("SET a 1"))
	file := extend(t, before, commands("SET b 2"))
	body := strings.LastIndex(file, ourSelect)
	cuts := []int{body + len(commands("select 0"))}
	for cut := len(before); cut <= body; cut++ {
		cuts = append(cuts, cut)
	}
	for _, cut := range cuts {
		for _, theirs := range []string{redisLog, commands("MULTI", "SELECT 0", "DEL q", "EXEC", "DEL r")} {
			res := read(t, extend(t, file[:cut]+theirs, commands("SET c 3")))
			require.Nil(t, res.damage, "cut at %d", cut)
			assert.Equal(t, []string{"DEL r", "select 0; SET c 3"}, res.units[len(res.units)-2:])
		}
	}
}

// countingFile counts the bytes that are read from it, and the most at once.
type countingFile struct {
	io.ReaderAt
	total, most int
}

func (c *countingFile) ReadAt(b []byte, offset int64) (int, error) {
	c.total, c.most = c.total+len(b), max(c.most, len(b))
	return c.ReaderAt.ReadAt(b, offset)
}

func TestLongTailsTakeLinearTimeAndLittleMemory(t *testing.T) {
	lie := string(header{salt: 1 << 23, offset: 0, length: 1 << 20}.appendTo(nil))
	own := ourLog(t)
	for _, tail := range []string{"\x00", "#", "*", "#m1 ", "x" + lie} {
		file := own + strings.Repeat(tail, 2<<20/len(tail))
		src := &countingFile{ReaderAt: strings.NewReader(file)}
		r := NewReader("log", src, int64(len(own)), int64(len(file)))
		_, err := r.Next()
		require.Equal(t, io.EOF, err)
		assert.Less(t, src.total, 4*len(file))
		assert.LessOrEqual(t, src.most, windowSize)
	}
	res := read(t, redisLog+"*999999999999\r\n$999999999999\r\nx")
	assert.Equal(t, int64(len(redisLog)), res.end.Offset)
	assert.Nil(t, res.damage)
}

func TestUnitsLargerThanTheWindow(t *testing.T) {
	value := strings.Repeat("v", 3*windowSize)
	unit := commands("MULTI") + strings.Repeat(commands("INCR n"), 40_000) + encode("SET", "k", value) + commands("EXEC")
	res := read(t, extend(t, unit, unit, commands("DEL k")))
	want := strings.Repeat("INCR n; ", 40_000) + "SET k " + value
	assert.True(t, slices.Equal([]string{want, "select 0; " + want, "DEL k"}, res.units))
}

type failingFile struct{}

func (failingFile) ReadAt([]byte, int64) (int, error) { return 0, iotest.ErrTimeout }

func TestAFailedReadIsNoTornTail(t *testing.T) {
	_, err := NewReader("log", failingFile{}, 0, 10).Next()
	assert.ErrorIs(t, err, iotest.ErrTimeout)
	_, err = NewReader("log", strings.NewReader("*1"), 0, 10).Next()
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestHasPreamble(t *testing.T) {
	for file, want := range map[string]bool{"": false, redisLog: false, "REDIS0012": true, "VALKEY080": true} {
		got, err := HasPreamble(strings.NewReader(file))
		require.NoError(t, err)
		assert.Equal(t, want, got, file)
	}
}

// FuzzReader checks that whatever is accepted can be kept, and appended to.
func FuzzReader(f *testing.F) {
	f.Add(ourLog(f))
	f.Add("#\n")
	f.Add(extend(f, redisLog, commands("SET a 1")) + redisLog)
	f.Fuzz(func(t *testing.T, file string) {
		res := read(t, file)
		if res.damage == nil {
			require.Equal(t, int64(len(file)), res.end.Offset+res.end.Torn)
		}
		again := read(t, extend(t, file[:res.end.Offset], commands("SET after 1")))
		require.Nil(t, again.damage)
		require.Equal(t, append(res.units, "select 0; SET after 1"), again.units)
	})
}

func BenchmarkReader(b *testing.B) {
	unit := encode("SET", "key:0123456789ab", strings.Repeat("v", 32))
	const units = 100_000
	for name, file := range map[string]string{
		"checked": extend(b, "", slices.Repeat([]string{unit}, units)...),
		"plain":   strings.Repeat(unit, units),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := NewReader("log", strings.NewReader(file), 0, int64(len(file)))
				for range units {
					if _, err := r.Next(); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*units), "ns/unit")
		})
	}
}
