// Package aof reads and writes Redis's append-only files and their manifest.
//
// A file is a series of RESP commands. Redis skips lines that start with '#', so a [Log] puts
// one before each unit, which is a command or a MULTI..EXEC, with any SELECT that it needs:
//
//	#m1 5f3a9c 1a2b 1b 6466956b 022bc059\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n
//	 |  |      |    |  |        CRC-32C of the line, up to and with the space before this field
//	 |  |      |    |  CRC-32C of the unit
//	 |  |      |    length of the unit
//	 |  |      offset of this line in its file
//	 |  salt: random, and the same throughout a file
//	 format and version
//
// Numbers are in lower-case hexadecimal. Any later version starts with "#m" and its number, and
// ends with the same CRC of the line. The offset reveals units that were removed or repeated,
// and with the salt it tells a later unit from a copy of a log inside a value.
//
// A Log's first unit in a file, and its first after each reopening, starts with "select" in lower
// case. Redis starts with "SELECT", which shows where it has cut a torn unit short and carried on.
//
// A [Reader] also takes commands without checksums. What it cannot read is a torn tail if a crash
// explains it and no unit follows, and otherwise a [DamageError].
//
// A Log is safe for concurrent use. Callers synchronize access to a Reader and a [Manifest].
package aof
