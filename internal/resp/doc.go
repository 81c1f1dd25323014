// Package resp parses the requests that Redis clients send, without copying them.
//
// A request is a multibulk, which is binary-safe, or an inline line for people to type:
//
//	*2\r\n $3\r\n GET\r\n $1\r\n k\r\n
//	SET k "two words"\r\n
//
// The caller reads into [Parser.Space], reports how much with [Parser.Fill], and calls
// [Parser.Next] until it gives no arguments. Time is linear in the input, however it is
// split. Memory follows the bytes that have arrived, never a length that they declare.
//
// The zero [Parser] is ready to use. Callers synchronize access.
package resp
