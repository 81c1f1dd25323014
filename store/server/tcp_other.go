//go:build unix && !(linux && (amd64 || arm64))

package server

func newTCPLink(socket *socketLink) link { return socket }
