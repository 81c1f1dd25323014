package demo

import "strings"

// Promised returns the output that a main.go gives in its opening comment, or "" if it gives none.
func Promised(source string) string {
	comment, _, _ := strings.Cut(strings.ReplaceAll(source, "\r\n", "\n"), "package main\n")
	_, block, _ := strings.Cut(comment, "// Output:\n//\n")
	return strings.ReplaceAll(block, "//\t", "")
}
