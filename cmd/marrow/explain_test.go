package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/explain"
)

func TestExplainListsTopics(t *testing.T) {
	code, list, _ := marrow("", "explain")
	assert.Zero(t, code)
	code, stdout, complaint := marrow("", "explain", "zip\x1b")
	assert.Equal(t, exitUsage, code)
	assert.Empty(t, stdout)
	assert.Contains(t, complaint, `"zip\x1b"`)
	for _, topic := range explain.Topics {
		assert.Contains(t, list, topic.Summary)
		assert.Contains(t, complaint, topic.Name)
	}
}

func TestExplainPrintsEveryStepToAPipe(t *testing.T) {
	code, stdout, stderr := marrow("q\n", "explain", "IntSet")
	assert.Zero(t, code)
	assert.Empty(t, stderr)
	assert.Contains(t, stdout, "Step 4 of 4")
	assert.NotContains(t, stdout, "Enter")
	assert.NotContains(t, stdout, "\x1b")

	_, stdout, _ = marrow("", "explain", "intset", "--markdown")
	assert.Contains(t, stdout, "\n## 4. ")
}

func TestExplainStepsOnEnter(t *testing.T) {
	for answers, want := range map[string]int{"\n\n": 3, "\r\nmore\n": 3, "\n Q\r\n\n": 2, "\n": 2, "": 1} {
		var out strings.Builder
		require.NoError(t, stepThrough([]string{"screen", "screen", "screen"}, strings.NewReader(answers), &out))
		assert.Equal(t, want, strings.Count(out.String(), "screen"), "%q", answers)
	}
}

func TestExplainWritesAWholePageOrNone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "sds.html")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	for _, c := range []struct {
		code int
		args []string
	}{
		{exitUsage, []string{"--html", path}},
		{exitUsage, []string{"nothing", "--html", path}},
		{exitUsage, []string{"sds", "--html", path, "--markdown"}},
		{exitUsage, []string{"sds", "--html", ""}},
		{exitUsage, []string{"sds", "--html", dir}},
		{exitFailure, []string{"sds", "--html", filepath.Join(dir, "missing", "sds.html")}},
	} {
		code, _, _ := marrow("", append([]string{"explain"}, c.args...)...)
		assert.Equal(t, c.code, code, c.args)
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(page))

	code, stdout, _ := marrow("", "explain", "sds", "--html", path)
	assert.Zero(t, code)
	assert.Empty(t, stdout)
	page, err = os.ReadFile(path)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^<!DOCTYPE html>.*<svg .*</html>\s*$`, string(page))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
