//go:build !unix

package server

import "net"

func newSocketLink(conn net.Conn) link { return plainLink{conn} }
