package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/marrow/marrow/internal/mem"
)

// This file has the words and cells that the encodings' pictures share.

const (
	ends      = 8  // items shown at each end of a long sequence
	mostText  = 16 // bytes shown of a value
	mostKey   = 48 // and of a key
	mostBytes = 6  // shown in hex of an entry's text
)

// quote returns a copy of the start of s, in quotes.
func quote(s string, most int) string {
	if len(s) <= most {
		return strconv.Quote(s)
	}
	for least := most - utf8.UTFMax + 1; most > least && !utf8.RuneStart(s[most]); {
		most--
	}
	return strconv.Quote(s[:most]) + "…"
}

// bare is quote for a narrow place: it leaves the quotes off a word that cannot be misread.
func bare(s string, most int) string {
	q := quote(s, most)
	if len(q) == len(s)+2 && s != "" && !strings.ContainsAny(q, " …") {
		return q[1 : len(q)-1]
	}
	return q
}

func hex(b []byte) string { return fmt.Sprintf("% x", b) }

func textCell(b []byte) Cell {
	c := Cell{Text: hex(b[:min(len(b), mostBytes)]), Note: quote(mem.String(b), mostText), Tone: Data}
	if len(b) > mostBytes {
		c.Text += " …"
	}
	return c
}

func number[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return number(n) + " " + noun + "s"
}

func percent(part, whole int) string {
	return strconv.FormatInt(int64(part)*100/int64(max(whole, 1)), 10) + "%"
}

func instant(unixMilli int64) string {
	return time.UnixMilli(unixMilli).UTC().Format("2006-01-02T15:04:05.999Z")
}

func fact(name string, n int) Fact { return Fact{Name: name, Value: number(n)} }

func sizeFact(name string, n int) Fact { return Fact{Name: name, Value: count(n, "byte")} }

func gap(n int) Cell { return Cell{Text: "… " + number(n) + " more", Tone: Gap} }

func group(label string, cells ...Cell) Group { return Group{label, cells} }

// withGap puts mark in the middle of the two ends of a sequence, if anything was skipped.
func withGap[T any](items []T, skipped int, mark T) []T {
	if skipped == 0 {
		return items
	}
	return slices.Insert(items, len(items)/2, mark)
}

// indexOf returns the place in the whole sequence of item i of an excerpt.
func indexOf(i, shown, skipped int) int {
	if i >= shown/2 {
		return i + skipped
	}
	return i
}

// spare returns a group for unused bytes, if there are any.
func spare(n int) []Group {
	if n <= 0 {
		return nil
	}
	return []Group{group("", Cell{Text: count(n, "byte"), Note: "spare", Tone: Spare})}
}
