package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/store"
)

const (
	passwordVariable = "MARROW_PASSWORD"
	maxPassword      = 16 << 10 // the longest argument that a client can send before AUTH
)

type serveFlags struct {
	listen               []string
	socket, passwordFile string
	maxMemory, policy    string
	maxClients           int
	thresholds           thresholdFlags
	folder               folderFlags
	primary              primaryFlags
}

func (f serveFlags) service(given func(flag string) bool) (s service, err error) {
	var ok bool
	if s.store.MaxMemory, ok = parseSize(f.maxMemory); !ok {
		return s, fmt.Errorf("--maxmemory: %q is not a size such as 1000000, 512mb or 1.5gb", f.maxMemory)
	}
	if s.store.Policy, err = store.ParsePolicy(f.policy); err != nil {
		return s, fmt.Errorf("--maxmemory-policy: %w", err)
	}
	if s.store.Encodings, err = f.thresholds.config(); err != nil {
		return s, err
	}
	if s.server.MaxClients = f.maxClients; f.maxClients < 1 {
		return s, fmt.Errorf("--maxclients: %d is not above 0", f.maxClients)
	}
	if s.server.Password, err = readPassword(f.passwordFile, passwordVariable); err != nil {
		return s, fmt.Errorf("--password-file: %w", err)
	}
	switch follows := given("replicaof"); {
	case follows && given("dir"):
		return s, errors.New("--dir: with --replicaof the data comes from the primary, and is not saved")
	case follows && s.store.MaxMemory != 0:
		return s, errors.New("--maxmemory: with --replicaof it holds all the primary's keys, and can have no limit")
	}
	s.countInWait = f.primary.countInWait
	if s.primary, err = f.primary.options(given); err != nil {
		return s, err
	}
	s.dir = f.folder.dir
	if s.folder, err = f.folder.options(given); err != nil {
		return s, err
	}
	s.addrs, err = f.addrs(s.server.Password != "")
	return s, err
}

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(b?|[kmg](?:b|ib?)?)$`)

// parseSize takes Redis's sizes, where 1g is 10^9 and 1gb is 2^30, and also fractions, 1Gi and 1GiB.
func parseSize(text string) (int64, bool) {
	parts := sizeForm.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, false
	}
	n, _ := strconv.ParseFloat(parts[1], 64) // too many digits give +Inf
	unit, _ := num.ParseBytes("1" + strings.NewReplacer("ib", "b", "i", "b").Replace(parts[2]))
	size := n * float64(unit)
	return int64(size), size == 0 || size >= 1 && size < math.MaxInt64
}

// readPassword reads a file, or without one a variable of the environment.
func readPassword(path, variable string) (string, error) {
	if path == "" {
		return os.Getenv(variable), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxPassword+1))
	password := strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n") // as Notepad may save it
	if err == nil && (password == "" || len(text) > maxPassword) {
		err = fmt.Errorf("%s is empty or larger than 16 KiB", path)
	}
	return password, err
}

// addrs refuses what Serve would, but before any port is opened.
func (f serveFlags) addrs(hasPassword bool) (addrs []net.Addr, err error) {
	for _, text := range f.listen {
		addr, err := net.ResolveTCPAddr("tcp", text)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w (want host:port, such as 127.0.0.1:6379)", err)
		}
		if isExposed(addr) && !hasPassword {
			return nil, fmt.Errorf("--listen: %q is not loopback, so it needs a password: set $%s or --password-file", text, passwordVariable)
		}
		addrs = append(addrs, addr)
	}
	if f.socket != "" {
		addrs = append(addrs, &net.UnixAddr{Net: "unix", Name: f.socket})
	}
	if len(addrs) == 0 {
		return nil, errors.New("nothing to listen on: give --listen or --unixsocket")
	}
	return addrs, nil
}
