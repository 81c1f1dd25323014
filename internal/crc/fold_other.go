//go:build !amd64 || purego

package crc

const canFold = false

func fold(uint64, []byte, *[4]uint64) (first, second uint64) { panic("crc: nothing to fold with") }
