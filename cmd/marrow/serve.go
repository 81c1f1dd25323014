package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/persist"
	"github.com/marrow/marrow/store/server"
)

const serveHelp = `Serve a store to Redis clients, until Ctrl-C, SIGTERM or SHUTDOWN.

Without --dir it starts empty and saves nothing. With --dir it first loads what
marrow or Redis left there, and answers a write only once that is synced to its
log. With --appendfsync everysec or no, a power cut can lose the latest writes;
with --appendonly no, so can a crash. It exits with 1 if its last sync or save fails.

With --replicaof it is a read-only copy of a live Redis or Valkey, or of the whole
Cluster that the address belongs to. It listens once it has a first copy, dials
again if a link drops, and exits with 1 if it cannot apply what it is sent.

An address that is not loopback needs a password, which is read from
--password-file or else from $` + passwordVariable + `. It travels in the clear.

Policies: noeviction, adaptive (the best for a cache), volatile-ttl, and allkeys-
or volatile- with lru, lfu, lrm or random. CONFIG SET changes other settings.

If it listens only locally, it leaves half of the processors to its clients until
its heap passes 128 MiB, except while it syncs every write or takes a snapshot;
$GOMAXPROCS overrides that. It collects garbage when the heap is about a quarter
past --maxmemory; $GOGC or $GOMEMLIMIT overrides that.`

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve a store to Redis clients",
		Long:  serveHelp,
		Example: `  marrow serve
  marrow serve --dir data
  marrow serve --dir data --appendonly no --save "60 1000"
  marrow serve --listen 127.0.0.1:7000 --maxmemory 1gb --maxmemory-policy adaptive
  marrow serve --listen 127.0.0.1:7000 --replicaof 10.0.0.5:6379
  marrow serve --unixsocket /tmp/marrow.sock`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.socket != "" && !cmd.Flags().Changed("listen") {
				f.listen = nil
			}
			s, err := f.service(cmd.Flags().Changed)
			if err != nil {
				return err
			}
			return failed(s.run(cmd))
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.listen, "listen", []string{"127.0.0.1:6379"}, "TCP `host:port`; may be repeated; port 0 picks a free one")
	flags.StringVar(&f.socket, "unixsocket", "", "`path` of a Unix socket; TCP is then off unless --listen is given")
	flags.StringVar(&f.passwordFile, "password-file", "", "`path` of a file that holds the password")
	flags.StringVar(&f.maxMemory, "maxmemory", "0", "most memory for data, as a `size` such as 512mb or 1.5gb; 0 is no limit")
	flags.StringVar(&f.policy, "maxmemory-policy", "noeviction", "`policy` that chooses the keys to evict at that limit")
	flags.IntVar(&f.maxClients, "maxclients", 10_000, "most connections at once")
	f.thresholds.add(cmd)
	f.folder.add(cmd)
	f.primary.add(cmd)
	return cmd
}

// A service is the checked flags of serve.
type service struct {
	addrs   []net.Addr
	store   store.Options
	server  server.Options
	dir     string // "" for none
	folder  persist.Options
	primary *redis.UniversalOptions // nil for none

	countInWait bool
}

func (s service) run(cmd *cobra.Command) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s.server.OnShutdown = stop
	s.server.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))

	if s.primary != nil {
		return s.follow(ctx, cmd)
	}
	if s.dir == "" {
		db, err := store.Open(s.store)
		if err != nil {
			return err
		}
		return errors.Join(s.serve(ctx, cmd, db, command.Extension{}, func() bool { return false }), db.Close())
	}
	s.folder.Store = s.store
	db, err := openFolder(ctx, s.dir, s.folder, cmd.OutOrStdout(), s.server.Logger)
	if errors.Is(err, context.Canceled) {
		cmd.PrintErrln("Stopped while loading")
		return nil
	} else if err != nil {
		return err
	}
	usesDisk := func() bool { return worksBesideClients(db.Status()) }
	return errors.Join(s.serve(ctx, cmd, db.DB, db.Commands(), usesDisk), db.Close())
}

// serve listens until the context ends, and returns when the last client has gone.
func (s service) serve(ctx context.Context, cmd *cobra.Command, db *store.DB, extension command.Extension, usesDisk func() bool) error {
	listeners, err := listenAll(s.addrs)
	if err != nil {
		return err
	}
	srv, stop := server.New(db, s.server, extension), s.server.OnShutdown
	ended := make(chan error, len(listeners))
	for _, ln := range listeners {
		go func() {
			ended <- srv.Serve(ln)
			stop()
		}()
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), "Ready to accept connections on", ln.Addr())
	}
	tuneRuntime(ctx, db, s.addrs, usesDisk) // until the context ends
	stop()                                  // a second signal ends the process at once
	err = srv.Close()
	for range listeners {
		if cause := <-ended; !errors.Is(cause, server.ErrClosed) {
			err = errors.Join(err, cause)
		}
	}
	return err
}

func listenAll(addrs []net.Addr) (listeners []net.Listener, err error) {
	for _, addr := range addrs {
		if addr.Network() == "unix" {
			removeStaleSocket(addr.String())
		}
		ln, err := net.Listen(network(addr), addr.String())
		if err != nil {
			for _, ln := range listeners {
				_ = ln.Close()
			}
			return nil, err
		}
		listeners = append(listeners, ln)
	}
	return listeners, nil
}

// network keeps 0.0.0.0 to IPv4. As "tcp", Go would open it to IPv6 too, which a firewall may not cover.
func network(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.To4() != nil {
		return "tcp4"
	}
	return addr.Network()
}

// removeStaleSocket removes what a killed server left behind, but never a live socket or another kind of file.
func removeStaleSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != os.ModeSocket {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
}
