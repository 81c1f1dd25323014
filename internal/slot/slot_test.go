package slot_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/slot"
	"github.com/marrow/marrow/internal/testenv"
)

func TestOfAgreesWithRedis(t *testing.T) {
	server, r := testenv.RedisEngine.ClusterNode(t).Client, rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		key := make([]byte, r.IntN(12))
		for i := range key {
			key[i] = []byte{'{', '}', byte(r.Uint32()), byte(r.Uint32())}[r.IntN(4)]
		}
		want, err := server.ClusterKeySlot(t.Context(), string(key)).Result()
		require.NoError(t, err)
		require.EqualValues(t, want, slot.Of(string(key)), "%q", key)
	}
}
