package command

import (
	"slices"
	"strings"
)

// protocolSamples has the replies that clients' tests expect of Redis.
var protocolSamples = []struct {
	name  string
	reply Reply
}{
	{"string", Bulk("Hello World")},
	{"integer", Int(12345)},
	{"double", Float(3.141)},
	{"bignum", BigNumber("1234567999999999999999999999999999999")},
	{"null", Null()},
	{"array", Array(Int(0), Int(1), Int(2))},
	{"set", Set(Int(0), Int(1), Int(2))},
	{"map", Map(Int(0), Bool(false), Int(1), Bool(true), Int(2), Bool(false))},
	{"attrib", Bulk("Some real reply following the attribute")}, // a Reply has no attributes, which clients may ignore anyway
	{"push", Bulk("Some real reply following the push reply")},
	{"verbatim", Verbatim("txt", "This is a verbatim\nstring")},
	{"true", Bool(true)},
	{"false", Bool(false)},
}

func debugProtocol(c *Call, args []string) Reply {
	var names []string
	for _, sample := range protocolSamples {
		names = append(names, sample.name)
	}
	i := slices.IndexFunc(names, func(name string) bool { return is(args[0], name) })
	switch {
	case i < 0:
		return Errorf("ERR Wrong protocol type name. Please use one of the following: %s", strings.Join(names, "|"))
	case names[i] != "push":
	case !c.RESP3:
		return Errorf("ERR RESP2 is not supported by this command")
	default:
		c.conn.push(Push(Bulk("server-cpu-usage"), Int(42)))
	}
	return protocolSamples[i].reply
}
