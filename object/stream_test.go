package object_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/stream"
)

func TestStreamFollowsConfig(t *testing.T) {
	s := object.NewStream(object.Config{StreamNodeMaxEntries: 2, StreamIDMPMaxSize: 7})
	for range 5 {
		require.NoError(t, s.Add(s.NextID(1), "f", "v"))
	}
	clone := object.Clone(s)
	assert.Equal(t, 4, s.Trim(stream.MaxLen(1).Approximately()))
	assert.Equal(t, 5, clone.Len())
	assert.Equal(t, stream.WindowOf(100, 7), s.Window())
	assert.ErrorIs(t, object.Config{StreamIDMPDuration: -1}.Validate(), stream.ErrBadWindow)
}
