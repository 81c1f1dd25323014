// Package command runs Redis's text commands on a store, with Redis 8.8's options,
// replies and error texts.
//
// [Do] runs one command and keeps no state. For SELECT, MULTI, WATCH, subscriptions
// and statistics, make an [Engine] with [New], and a [Conn] for each client.
// An [Extension], such as that of package script, adds commands to an Engine.
//
// On a store with a log, [Do] and [Conn.Do] return once their writes are safe. A transport can
// wait once for many, with [Conn.Pipeline] and [Conn.Settle]. SAVE and its kin need a [Disk].
//
// One table of [Spec] values says what each command is called, how many arguments it takes,
// where its keys are and how to run it. A command only parses its arguments, calls the
// typed method of [store.DB], and shapes the result as a [Reply].
//
// A command that runs others, as a script does, opens a transaction, takes a Call from
// [Call.Within], and passes each of them to [Call.Find] and [Call.Run].
//
// Arguments are borrowed for the length of a call. A reply may share their memory.
package command
