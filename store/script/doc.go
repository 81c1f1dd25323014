// Package script adds Redis's Lua scripting to a [command.Engine]: EVAL, EVALSHA, their
// read-only forms, and SCRIPT.
//
//	engine := command.New(db, script.Commands(script.Options{}))
//
// Scripts are Lua 5.1 with Redis 8.8's libraries: redis, cjson, cmsgpack, struct and bit. They
// cannot reach files, the network or the process. Globals and libraries are read-only, and
// nothing that a script does in Lua carries over to the next.
//
// A script runs in [store.DB.AtomicAll], so it may use any key, and every other caller waits.
// There is no rollback: writes made before an error stay.
//
// # Stopping a script
//
// Once a script has run for the busy threshold, other connections get a BUSY error instead of
// waiting, and SCRIPT KILL stops it unless it has written. Calls on the store itself go on waiting.
//
// Unlike Redis, this package also stops a script, written or not, at the limits in [Options]
// and when the context of its command ends. No pcall or coroutine can catch a stop.
//
// # Fixed limits
//
//	source                  524,288 tokens, nested 1,000 deep
//	table constructor       25,550 list items
//	registers               200 in a function, for its locals and a call's arguments
//	calls                   20,000 deep, and 200 through library functions
//	results of unpack       8,000, less its arguments
//	reply                   1,000 deep
//	JSON                    1,000 deep unless set otherwise, and at most 4,000
//	scripts kept for EVAL   the 500 most recently used; those from SCRIPT LOAD stay until a flush
package script
