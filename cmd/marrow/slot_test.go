package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSlot(t *testing.T) {
	code, stdout, _ := marrow("", "slot", "user:1001", "{user:1001}x", "123456789", "")
	assert.Zero(t, code)
	assert.Equal(t, "5712\n5712\n12739\n0\n", stdout)
	code, _, _ = marrow("", "slot")
	assert.Equal(t, exitUsage, code)
}
