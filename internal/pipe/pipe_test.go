package pipe

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inBubble(t *testing.T, test func(t *testing.T, a, b *Conn)) {
	synctest.Test(t, func(t *testing.T) {
		a, b := New(&net.UnixAddr{Name: "a"}, &net.UnixAddr{Name: "b"})
		test(t, a, b)
		require.NoError(t, a.Close())
		require.NoError(t, b.Close())
	})
}

func TestBytesArriveInOrderHoweverTheyAreCut(t *testing.T) {
	inBubble(t, func(t *testing.T, a, b *Conn) {
		want := make([]byte, 8*Capacity)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(want)
		go func() {
			rng := rand.New(rand.NewPCG(1, 2))
			for rest := want; len(rest) > 0; {
				n, err := a.Write(rest[:min(len(rest), rng.IntN(2<<rng.IntN(19)))])
				assert.NoError(t, err)
				rest = rest[n:]
			}
			assert.NoError(t, a.Close())
		}()
		got, err := io.ReadAll(b)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got))
		assert.Equal(t, a.LocalAddr(), b.RemoteAddr())
	})
}

func TestConcurrentWritesStayWhole(t *testing.T) {
	inBubble(t, func(t *testing.T, a, b *Conn) {
		const size = 3 * Capacity
		var writers sync.WaitGroup
		for c := range byte(4) {
			writers.Go(func() { _, _ = a.Write(bytes.Repeat([]byte{c}, size)) })
		}
		got := make([]byte, size)
		for range 4 {
			_, err := io.ReadFull(b, got)
			require.NoError(t, err)
			assert.Equal(t, size, bytes.Count(got, got[:1]))
		}
		writers.Wait()
	})
}

func TestDeadlines(t *testing.T) {
	inBubble(t, func(t *testing.T, a, _ *Conn) {
		for _, moved := range []time.Duration{time.Hour, 2 * time.Second} {
			start := time.Now()
			require.NoError(t, a.SetDeadline(start.Add(time.Minute)))
			time.AfterFunc(time.Second, func() { _ = a.SetReadDeadline(start.Add(moved)) })
			_, err := a.Read(make([]byte, 1))
			assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
			assert.Equal(t, moved, time.Since(start))
		}
		n, err := a.Write(make([]byte, Capacity+1))
		assert.Equal(t, Capacity, n)
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func TestTryWriteTakesWhatFits(t *testing.T) {
	inBubble(t, func(t *testing.T, a, b *Conn) {
		assert.Equal(t, Capacity, a.TryWrite(make([]byte, Capacity+1)))
		_, err := b.Read(make([]byte, 3))
		require.NoError(t, err)
		assert.Equal(t, 3, a.TryWrite(make([]byte, 10)))
	})
}

func TestCloseEndsWaitingCalls(t *testing.T) {
	inBubble(t, func(t *testing.T, a, b *Conn) {
		time.AfterFunc(time.Second, func() { _ = a.Close() })
		go func() {
			_, err := a.Write(make([]byte, 2*Capacity))
			assert.ErrorIs(t, err, net.ErrClosed)
		}()
		_, err := b.Write(make([]byte, 2*Capacity))
		assert.ErrorIs(t, err, io.ErrClosedPipe)
		_, err = a.Read(make([]byte, 1))
		assert.ErrorIs(t, err, net.ErrClosed)
		assert.ErrorIs(t, a.SetDeadline(time.Now()), net.ErrClosed)
	})
}
