//go:build linux && (amd64 || arm64)

package mem

import (
	"syscall"
	"unsafe"
)

// These calls never wait, so they do not tell the scheduler that they might. That
// saves it from waking a thread to take over the processor during each one.

// TCPInq is the socket option that makes [Receive] report what is left.
const TCPInq = 36

// Send writes what the socket takes of b.
func Send(fd uintptr, b []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)),
		syscall.MSG_DONTWAIT|syscall.MSG_NOSIGNAL, 0, 0)
	return int(n), errno
}

// Receive reads into b, and reports whether the socket is known to have neither more bytes nor its end to give.
func Receive(fd uintptr, b []byte) (n int, drained bool, errno syscall.Errno) {
	var control struct {
		syscall.Cmsghdr
		left, _ int32
	}
	data := syscall.Iovec{Base: unsafe.SliceData(b), Len: uint64(len(b))}
	message := syscall.Msghdr{Iov: &data, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&control)), Controllen: uint64(unsafe.Sizeof(control))}
	r, _, errno := syscall.RawSyscall(syscall.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&message)), syscall.MSG_DONTWAIT)
	return int(r), control.Type == TCPInq && control.left == 0, errno
}
