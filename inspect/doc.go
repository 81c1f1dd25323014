// Package inspect draws an encoding, an [object.Value] or a key of a store from its real state.
//
// A function such as [Listpack], [Value] or [Key] returns a [Picture], which is a snapshot:
//
//	encoding --Excerpt--> Picture --> Text      for a terminal
//	                       ^  |       Markdown  for a review
//	                       '--'       Mermaid   for a flowchart
//	                       Diff       SVG       for a page
//
// A picture is a title, some facts and a few kinds of [Figure], and may be built by hand too.
// [Diff] highlights what differs between two, to show what an operation did.
//
// # Large structures
//
// Up to 16 entries or nodes are shown whole, and of more, the first and last eight. A table
// shows eight buckets, or during a resize, five of each array where the resize has got to.
// Values are cut at 16 bytes and keys at 48. So the cost of a picture does not grow with the structure.
//
// # Any bytes stay text
//
// Every renderer spells out control, bidi and invisible characters and invalid UTF-8 as Go
// does, and escapes whatever its own format would take for markup.
//
// Drawing is a read: it changes nothing, and needs the same exclusion from writers as any
// other. [Key] takes its own lock.
package inspect

// docs/encodings.md and its pictures are made from testdata/encodings.md.
//go:generate go test -run ^TestTourIsFresh$ -rewrite
