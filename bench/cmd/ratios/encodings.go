package main

var (
	encodingSuite = suite{"encodings", []table{
		sideBySide("SDS", "sds"), sideBySide("Listpack", "listpack"), sideBySide("Ziplist", "ziplist"), sideBySide("Intset", "intset"),
		sideBySide("Dict", "dict"), sideBySide("Skiplist", "skiplist"), sideBySide("Rax", "rax"), sideBySide("Quicklist", "quicklist"),
		sideBySide("Stream", "stream"), sideBySide("Object", "object"),
	}}
	respSuite = suite{"resp", []table{sideBySide("RESP", "RESP: parsing a request, and encoding a reply")}}
	luaSuite  = suite{"lua", []table{
		{name: "Lua", title: "Lua: EVALSHA", length: once, style: speedup, unit: "ns/op", beside: []string{"interpreter%"}},
	}}
)

// sideBySide is a table of times that has no targets.
func sideBySide(name, title string) table {
	return table{name: name, title: title, length: once, style: speedup, unit: "ns/op"}
}
