package mem_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/internal/mem"
)

func TestFieldFollowsPointersAndChecksTypes(t *testing.T) {
	type link struct {
		name string
		next *link
	}
	chain := &link{"first", &link{name: "second"}}
	field := mem.FieldOf[link, string]("next", "name")
	*field.In(chain) += "!"
	assert.Equal(t, &link{"first", &link{name: "second!"}}, chain)

	assert.Panics(t, func() { mem.FieldOf[link, int]("name") })
	assert.Panics(t, func() { mem.FieldOf[link, string]("missing") })
}
