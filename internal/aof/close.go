package aof

import "errors"

// Close writes and syncs what has been appended, and closes the files. It returns the log's
// failure, if it has one, and does the same when it is called again.
func (l *Log) Close() error { return l.close() }

func (l *Log) shutDown() error {
	close(l.stop)
	l.workers.Wait()
	_ = l.await(l.Position(), true) // Err has it
	files, err := l.finish()
	for _, f := range files {
		err = errors.Join(err, f.Close())
	}
	return err
}

// finish ends all writing, and gives up the files, including those that a failure kept it from switching to.
func (l *Log) finish() (files []File, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err = l.Err()
	l.fail(ErrClosed)
	for l.traffic.led { // by someone who appended meanwhile
		l.park(0)
		l.mu.Lock()
	}
	if l.fsync(); err == nil {
		err = l.syncErr
	}
	files = append(files, l.file)
	for _, c := range l.queue.chunks {
		if c.next != nil {
			files = append(files, c.next)
		}
	}
	l.file, l.queue = nil, queue{}
	return files, err
}
