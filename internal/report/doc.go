// Package report finds what would use the memory of a store that loaded an RDB file, without loading it.
//
// [Read] splits the file into batches, and workers build each value in its real encoding, weigh it and
// drop it. Each worker keeps a census of bounded size, and these are merged at the end. So memory follows
// the largest key, which package rdb holds whole, and not the file.
//
// A [Report] is its own JSON form, and can be written as text or as a page.
package report
