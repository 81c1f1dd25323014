package stream

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClaimPassesOverADeletedEntryOnlyOnce(t *testing.T) {
	s := filled(t, 3)
	g, _ := s.AddGroup("g")
	c, _ := g.AddConsumer("ann", 0)
	c.Read(0, false, 10)
	s.Trim(MaxLen(0))
	claimed := c.ClaimIdle(0, 0, 20)
	assert.Empty(t, claimed)
	assert.Same(t, &g.byTime, g.byTime.next)
	assert.Equal(t, 3, g.Info().Pending)

	// An ID that is used again can be claimed again.
	require.NoError(t, s.SetCounters(ID{Ms: 1}, -1, ID{}))
	claimed = c.ClaimIdle(0, 0, 30)
	assert.Empty(t, claimed)
	require.NoError(t, s.Add(ID{Ms: 2}, "f", "v"))
	claimed = c.ClaimIdle(0, 0, 40)
	assert.Equal(t, []Entry{{ID{Ms: 2}, []string{"f", "v"}, &Delivery{30 * time.Millisecond, 1}}}, claimed)
}

func TestAckedTrimStopsAtTheSlowestGroup(t *testing.T) {
	s, trim := filled(t, 1000), MaxLen(0)
	for name, last := range map[string]uint64{"slow": 101, "fast": 900} {
		g, _ := s.AddGroup(name)
		g.Seek(ID{Ms: last}, Unknown)
	}
	assert.Equal(t, ID{Ms: 101}, s.horizon(Acked))
	trim.Mode = Acked
	assert.Equal(t, 101, s.Trim(trim))
}
