package command

import (
	"bytes"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachKindInBothProtocols(t *testing.T) {
	for _, c := range []struct {
		reply        Reply
		resp2, resp3 string // with a space for each line end
	}{
		{Reply{}, "", ""},
		{Null(), "$-1 ", "_ "},
		{NullArray(), "*-1 ", "_ "},
		{Bool(true), ":1 ", "#t "},
		{Float(math.Inf(-1)), "$4 -inf ", ",-inf "},
		{Reply{form: &scalars[KindFloat], text: "0.30"}, "$4 0.30 ", ",0.30 "},
		{Verbatim("txt", "ab"), "$2 ab ", "=6 txt:ab "},
		{BigNumber("12"), "$2 12 ", "(12 "},
		{Map(OK(), Errorf("E")), "*2 +OK -E ", "%1 +OK -E "},
		{Map(OK(), Int(1), Int(2)), "*4 +OK :1 :2 $-1 ", "%2 +OK :1 :2 _ "},
		{Map(OK(), Reply{}), "*2 +OK $-1 ", "%1 +OK _ "},
		{Array(Reply{}, Set(Reply{})), "*2 $-1 *1 $-1 ", "*2 _ ~1 _ "},
		{Set(Int(-1), Int(9), Int(99), Int(100)), "*4 :-1 :9 :99 :100 ", "~4 :-1 :9 :99 :100 "},
		{Push(Strings("", "0123456789")), "*1 *2 $0  $10 0123456789 ", ">1 *2 $0  $10 0123456789 "},
	} {
		assert.Equal(t, strings.ReplaceAll(c.resp2, " ", "\r\n"), string(c.reply.AppendRESP(nil, 2)))
		assert.Equal(t, strings.ReplaceAll(c.resp3, " ", "\r\n"), string(c.reply.AppendRESP(nil, 3)))
	}
}

func TestStreamingGivesTheSameBytesInLittleMemory(t *testing.T) {
	long := strings.Repeat("x", 8*spillSize)
	reply := Array(Bulk(long), Strings(make([]string, spillSize)...), Verbatim("txt", long),
		arrayOf(make([]int64, spillSize), Int))
	var w bytes.Buffer
	rest, err := reply.StreamRESP(&w, []byte("before"), 3)
	require.NoError(t, err)
	assert.Less(t, cap(rest), 2*spillSize)
	assert.True(t, bytes.Equal(reply.AppendRESP([]byte("before"), 3), append(w.Bytes(), rest...)))
}

func TestEncodingAllocatesNothing(t *testing.T) {
	reply, buf := Array(Map(Bulk("k"), Float(1.5)), Strings("ab"), Int(1)), make([]byte, 0, 100)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = reply.StreamRESP(io.Discard, buf, 2) }))
	assert.EqualValues(t, 6*16+3, reply.Size())
}

func TestStreamingStopsAtAnError(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	shaped := 0
	reply := arrayOf(make([]bool, 4*spillSize), func(bool) Reply { shaped++; return OK() })
	_, err := reply.StreamRESP(w, nil, 2)
	assert.ErrorIs(t, err, io.ErrClosedPipe)
	assert.Less(t, shaped, spillSize)
}

func TestOnlyAnErrorRelaysACause(t *testing.T) {
	for _, reply := range []Reply{Strings("a"), Strings(make([]string, 100)...), Int(-1), Float(1.5)} {
		assert.Equal(t, Errorf("ERR no").Err(), reply.Relayed("ERR no").Err())
	}
}

func TestItemsLiveAsLongAsTheirReply(t *testing.T) {
	replies := make([]Reply, 100)
	for i := range replies {
		replies[i] = Array(Strings(strings.Repeat("x", i)), Int(int64(i)))
		if i%25 == 0 {
			runtime.GC()
		}
	}
	for i, reply := range replies {
		assert.Equal(t, []string{strings.Repeat("x", i)}, reply.At(0).Strings())
		assert.EqualValues(t, 3*16+i, reply.Size())
		assert.Empty(t, reply.Text())
	}
}
