package recovery

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func appendCommand(log []byte, line string) []byte {
	return command.Strings(strings.Fields(line)...).AppendRESP(log, 2)
}

func replayed(t *testing.T, log []byte) (*Loader, error) {
	l, err := NewLoader(Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.DB.Close() })
	_, err = l.File(t.Context(), "log", bytes.NewReader(log), int64(len(log)))
	return l, err
}

func digest(t *testing.T, db *store.DB) string {
	reply, err := command.Do(t.Context(), db, "DEBUG", "DIGEST")
	require.NoError(t, err)
	return reply.Text()
}

func TestLanesGiveTheResultOfOneCommandAtATime(t *testing.T) {
	laned := []string{"APPEND s%d %d", "rpush l%d %d", "ZINCRBY z%d 1 %d", "LPOP l%d %d"}
	others := []string{"COPY s%d s%d REPLACE", "DEL l%d s%d", "RPOPLPUSH l%d l%d", "MOVE s%d %d", "SWAPDB %d %d", "SELECT %[2]d"}
	for _, rarity := range []int{3, 1000} {
		r := rand.New(rand.NewPCG(1, uint64(rarity)))
		model, err := store.Open(store.Options{})
		require.NoError(t, err)
		conn := command.New(model).Conn()
		var log []byte
		for range 20_000 {
			line := fmt.Sprintf(laned[r.IntN(len(laned))], r.IntN(16), r.IntN(3))
			if r.IntN(rarity) == 0 {
				line = fmt.Sprintf(others[r.IntN(len(others))], r.IntN(3), r.IntN(3))
			}
			if _, err := conn.Do(t.Context(), strings.Fields(line)...); err == nil {
				log = appendCommand(log, line)
			}
		}
		l, err := replayed(t, log)
		require.NoError(t, err)
		assert.Greater(t, l.Commands, int64(15_000))
		assert.Equal(t, digest(t, model), digest(t, l.DB))
		conn.Close()
		require.NoError(t, model.Close())
	}
}

func TestTheEarliestFailureOfAnyLaneIsReported(t *testing.T) {
	var log []byte
	for i := range 500 {
		log = appendCommand(log, fmt.Sprintf("SET %d x", i))
	}
	first := len(log)
	for i := range 500 {
		log = appendCommand(log, fmt.Sprintf("INCR %d", i))
	}
	for range 8 { // each store deals keys differently
		_, err := replayed(t, append(log, "garbage\r\n"...))
		var failed *CommandError
		require.ErrorAs(t, err, &failed)
		assert.EqualValues(t, first, failed.Offset)
		assert.ErrorIs(t, err, store.ErrNotInteger)
	}
}

func TestRoomForKeysThatNeverCameIsGivenBack(t *testing.T) {
	const keys = 5000
	var log []byte
	for i := range 4 * keys {
		log = appendCommand(log, fmt.Sprintf("SET %d %0300d", i%keys, i))
	}
	l, err := replayed(t, log)
	require.NoError(t, err)
	assert.Less(t, l.DB.Stats().Databases[0].TableMemory, int64(35*keys))
}

func FuzzReplay(f *testing.F) {
	f.Add(appendCommand(appendCommand(nil, "SELECT 1"), "JSON.SET a b"))
	f.Add(appendCommand(appendCommand(nil, "SADD a b"), "RENAME a c"))
	f.Add(appendCommand(appendCommand(nil, "VADD a"), "RENAME a"))
	f.Fuzz(func(t *testing.T, log []byte) {
		l, err := NewLoader(Options{SkipUnsupported: true})
		require.NoError(t, err)
		end, err := l.File(t.Context(), "log", bytes.NewReader(log), int64(len(log)))
		if err == nil {
			assert.EqualValues(t, len(log), end.Offset+end.Torn)
		}
		require.NoError(t, l.DB.Close())
	})
}
