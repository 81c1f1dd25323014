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
	var err error
	field := mem.FieldOf[link, string](&err, "next", "name")
	assert.NoError(t, err)
	*field.In(chain) += "!"
	assert.Equal(t, &link{"first", &link{name: "second!"}}, chain)

	for _, path := range [][]string{{"next"}, {"missing"}, {"name", "name"}} {
		err = nil
		mem.FieldOf[link, string](&err, path...)
		assert.Error(t, err, path)
	}
}
