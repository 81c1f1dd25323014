package command_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func TestHotKeysAnswersAsRedisDoes(t *testing.T) {
	lines := strings.Split(`HOTKEYS GET;HOTKEYS STOP;HOTKEYS RESET;HOTKEYS START;HOTKEYS START METRICS;HOTKEYS START METRICS x CPU
HOTKEYS START METRICS 3 CPU NET CPU;HOTKEYS START METRICS 2 CPU;HOTKEYS START METRICS 2 CPU CPU;HOTKEYS START METRICS 2 NET NET
HOTKEYS START METRICS 1 DISK;HOTKEYS START METRICS 1 CPU COUNT 65;HOTKEYS START METRICS 1 CPU DURATION 0;HOTKEYS START METRICS 1 CPU COUNT
HOTKEYS START METRICS 1 CPU SAMPLE 0;HOTKEYS START METRICS 1 CPU SLOTS 1 1
HOTKEYS START METRICS 2 NET DISK COUNT 3;SET a 1;GET a;GET missing;MSET b 22 long-key 333;HSET h f v;HGETALL h;HGETALL h;HOTKEYS GET
HOTKEYS START METRICS 1 CPU;HOTKEYS RESET;HOTKEYS STOP;HOTKEYS STOP;GET a;HOTKEYS GET;HOTKEYS RESET;HOTKEYS GET`, "\n")
	answer := func(client *redis.Client, line string) any {
		var args []any
		for word := range strings.FieldsSeq(line) {
			args = append(args, word)
		}
		reply, err := client.Do(t.Context(), args...).Result()
		if err != nil {
			return err.Error()
		}
		if line == "HOTKEYS GET" {
			fields := reply.([]any)[0].(map[any]any)
			for name := range fields {
				if name := name.(string); strings.HasSuffix(name, "-ms") || strings.Contains(name, "all-") || name == "total-net-bytes" {
					fields[name] = "varies"
				}
			}
		}
		return reply
	}
	opts := testenv.Redis(t).Options()
	ours, theirs := fullServer(t), redis.NewClient(&redis.Options{Network: opts.Network, Addr: opts.Addr}) // in RESP3
	t.Cleanup(func() { _ = theirs.Close() })
	for line := range strings.SplitSeq(strings.Join(lines, ";"), ";") {
		assert.Equal(t, answer(theirs, line), answer(ours, line), line)
	}
}

// napping has a command that takes a millisecond for each byte of its key.
var napping = command.Extension{Groups: []command.Group{{Name: "server", Specs: []command.Spec{{
	Name: "nap", Arity: 2, Keys: []command.KeySpec{{Access: command.KeyRO, First: 1}},
	Run: func(c *command.Call) command.Reply {
		time.Sleep(time.Duration(len(c.Args[1])) * time.Millisecond)
		return command.OK()
	},
}}}}}

func TestHotKeysRanksByTimeUntilItsDurationEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}, napping).visit("HOTKEYS START METRICS 1 CPU DURATION 1", "NAP a", "NAP a", "MULTI", "NAP bbb", "EXEC")
		v.reports("Hotkeys", "hotkeys-tracking-active", "1")
		time.Sleep(time.Minute)
		v.must("NAP too-late")
		v.reports("Hotkeys", "hotkeys-tracking-active", "0")

		reply, fields := v.Pipeline(t.Context(), []string{"HOTKEYS", "GET"}).At(0), map[string]string{}
		for i := 0; i < reply.Len(); i += 2 {
			fields[reply.At(i).Text()] = strings.Join(reply.At(i+1).Strings(), " ") + reply.At(i+1).Text()
		}
		assert.Equal(t, "bbb 3000 a 2000", fields["by-cpu-time-us"])
		assert.Equal(t, "5000", fields["all-commands-all-slots-us"])
		assert.Equal(t, "1000", fields["collection-duration-ms"])
	})
}

func TestSlowLogAndCommandStatsAsValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{}, napping)
		v := s.visit("CONFIG RESETSTAT", "CLIENT SETNAME ada", "NAP a", "NAP ten-millis", "NAP twelve-milli", "SET k v")
		v.say("NAP")
		v.say("INCR k")
		_, err := command.Do(t.Context(), s.DB, "SET", "k", "unseen")
		require.NoError(t, err)

		log := s.engine.SlowLog()
		require.Len(t, log, 2)
		assert.Equal(t, command.SlowEntry{
			ID: 1, Time: time.Now(), Duration: 12 * time.Millisecond, Args: []string{"NAP", "twelve-milli"}, ClientAddr: log[1].ClientAddr, ClientName: "ada",
		}, log[0])
		log[0].Args[0] = "the caller's own"
		assert.Equal(t, "NAP", s.engine.SlowLog()[0].Args[0])

		stats := map[string]*command.CallStats{}
		for _, c := range s.engine.CommandStats() {
			stats[c.Name] = &c
		}
		nap := stats["nap"]
		assert.Equal(t, []int64{3, 1, 1, 1}, []int64{nap.Calls, nap.Rejected, stats["incr"].Failed, stats["set"].Calls})
		assert.Equal(t, 23*time.Millisecond, nap.Time)
		assert.InEpsilon(t, 10*time.Millisecond, nap.Percentile(50), 0.125)
		assert.InEpsilon(t, 12*time.Millisecond, nap.Percentile(200), 0.125)
	})
}

func TestMemoryPurgeAndActiveDefragCompact(t *testing.T) {
	s := newSite(t, store.Options{})
	v := s.visit("MULTI", "MEMORY PURGE", "EXEC")
	assert.Zero(t, s.Stats().Compactions, "not while it holds locks")
	v.must("MEMORY PURGE", "CONFIG SET activedefrag YES")
	assert.EqualValues(t, 1, s.Stats().Compactions)
	assert.True(t, s.Options().AutoCompact)
	assert.Contains(t, v.say("CONFIG GET activedefrag"), "yes")
	assert.Contains(t, v.say("CONFIG SET activedefrag maybe"), "'yes' or 'no'")
	assert.True(t, s.Options().AutoCompact)
}
