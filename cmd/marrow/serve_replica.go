package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"github.com/marrow/marrow/store/replica"
)

const (
	primaryPasswordVariable  = "MARROW_PRIMARY_PASSWORD"
	sentinelPasswordVariable = "MARROW_SENTINEL_PASSWORD"
)

// primaryFlags is the flags of following.
type primaryFlags struct {
	addrs                              []string
	user, passwordFile                 string
	tls, countInWait                   bool
	caFile                             string
	name                               string
	sentinelUser, sentinelPasswordFile string
}

func (f *primaryFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.addrs, "replicaof", nil, "follow the Redis or Valkey at `host:port`, read-only; for a Cluster or Sentinels it may be repeated")
	flags.StringVar(&f.user, "primary-user", "", "ACL `user` at the primary")
	flags.StringVar(&f.passwordFile, "primary-password-file", "", "`path` of a file that holds the primary's password (default $"+primaryPasswordVariable+")")
	flags.BoolVar(&f.tls, "primary-tls", false, "connect with TLS to the primary, and to any Sentinels")
	flags.StringVar(&f.caFile, "primary-ca-file", "", "`path` of the PEM certificates to trust in place of the system's; it implies --primary-tls")
	flags.BoolVar(&f.countInWait, "count-in-wait", false, "let the primary's WAIT count this follower, though it can never take over")
	flags.StringVar(&f.name, "sentinel-master", "", "the primary's `name` at the Sentinels, whose addresses --replicaof then gives")
	flags.StringVar(&f.sentinelUser, "sentinel-user", "", "ACL `user` at the Sentinels")
	flags.StringVar(&f.sentinelPasswordFile, "sentinel-password-file", "", "`path` of a file that holds the Sentinels' password (default $"+sentinelPasswordVariable+")")
}

// options checks the flags, and returns nil if there is nothing to follow.
func (f *primaryFlags) options(given func(flag string) bool) (_ *redis.UniversalOptions, err error) {
	if err := f.check(given); err != nil || len(f.addrs) == 0 {
		return nil, err
	}
	opts := &redis.UniversalOptions{Addrs: f.addrs, Username: f.user, MasterName: f.name, SentinelUsername: f.sentinelUser}
	if opts.Password, err = readPassword(f.passwordFile, primaryPasswordVariable); err != nil {
		return nil, fmt.Errorf("--primary-password-file: %w", err)
	}
	if opts.SentinelPassword, err = readPassword(f.sentinelPasswordFile, sentinelPasswordVariable); err != nil {
		return nil, fmt.Errorf("--sentinel-password-file: %w", err)
	}
	if f.tls || given("primary-ca-file") {
		opts.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	if given("primary-ca-file") {
		text, err := os.ReadFile(f.caFile)
		if err != nil {
			return nil, fmt.Errorf("--primary-ca-file: %w", err)
		}
		if opts.TLSConfig.RootCAs = x509.NewCertPool(); !opts.TLSConfig.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--primary-ca-file: %s holds no PEM certificate", f.caFile)
		}
	}
	return opts, nil
}

func (f *primaryFlags) check(given func(flag string) bool) error {
	forSentinels := []string{"sentinel-user", "sentinel-password-file"}
	if i := slices.IndexFunc(forSentinels, given); i >= 0 && f.name == "" {
		return fmt.Errorf("--%s: it needs --sentinel-master", forSentinels[i])
	}
	forPrimary := []string{"primary-user", "primary-password-file", "primary-tls", "primary-ca-file", "count-in-wait", "sentinel-master"}
	if i := slices.IndexFunc(forPrimary, given); i >= 0 && !given("replicaof") {
		return fmt.Errorf("--%s: it needs --replicaof", forPrimary[i])
	}
	if given("replicaof") && len(f.addrs) == 0 { // an unset variable must not give an empty store that takes writes
		return errors.New("--replicaof: the address is empty")
	}
	for _, addr := range f.addrs {
		host, port, _ := net.SplitHostPort(addr)
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" || strings.Contains(host, "@") {
			return errors.New("--replicaof: want host:port, such as 10.0.0.5:6379") // a URL may hold a password, so it is not repeated
		}
	}
	return nil
}

// follow serves a replica, until the context ends or the replica stops.
func (s service) follow(ctx context.Context, cmd *cobra.Command) error {
	r, err := replica.Open(ctx, s.primary, replica.Options{Store: s.store, SkipUnsupported: s.folder.SkipUnsupported, CountInWait: s.countInWait})
	if ctx.Err() != nil && err != nil {
		cmd.PrintErrln("Stopped while loading")
		return nil
	} else if err != nil {
		return withNextStep(err, "")
	}
	for _, link := range r.Links() {
		_, _ = fmt.Fprintf(cmd.OutOrStdout(), "Following %q\n", link.Addr)
	}
	var watcher sync.WaitGroup
	watcher.Go(func() {
		logChanges(r, r.Status(), s.server.Logger)
		s.server.OnShutdown()
	})
	err = s.serve(ctx, cmd, r.DB, r.Commands(), func() bool { return false })
	err = errors.Join(err, withNextStep(r.Err(), ""), r.Close())
	watcher.Wait()
	return err
}

// logChanges returns when the replica has stopped or been closed.
func logChanges(r *replica.Replica, last replica.Status, log *slog.Logger) {
	for last.Skipped = 0; ; { // so that it warns of what the first copy left out
		select {
		case <-r.Done():
			return
		case <-time.After(time.Second):
		}
		now := r.Status()
		if link := describeLink(now); !slices.EqualFunc(link, describeLink(last), slog.Attr.Equal) {
			log.LogAttrs(context.Background(), slog.LevelInfo, "the link to the primary has changed", link...)
		}
		if now.Skipped > 0 && last.Skipped == 0 {
			log.Warn("skipping what marrow cannot hold", "such as", now.LastSkipped)
		}
		last = now
	}
}

// describeLink includes the counts, which show a link that dropped and came back between two looks.
func describeLink(s replica.Status) []slog.Attr {
	return []slog.Attr{
		slog.String("state", string(s.State)), slog.String("primary", s.Addr),
		slog.Int64("fullSyncs", s.FullSyncs), slog.Int64("partialSyncs", s.PartialSyncs), slog.String("lastError", fmt.Sprint(s.LastError)),
	}
}
