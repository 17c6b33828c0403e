// Package spool holds a sequence of any length in bounded memory.
package spool

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"os"
)

// inMemory is how many bytes a spool holds before it moves to a file.
const inMemory = 4 << 20

// Spool is written, and then read. The zero value is empty and ready.
type Spool[T any] struct {
	held  []T
	bytes int
	count int

	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

// Len counts the items.
func (s *Spool[T]) Len() int { return s.count }

// Add appends an item that takes about this many bytes.
func (s *Spool[T]) Add(item T, bytes int) error {
	s.held, s.bytes, s.count = append(s.held, item), s.bytes+bytes, s.count+1
	if s.bytes < inMemory {
		return nil
	}
	if s.file == nil {
		if err := s.createFile(); err != nil {
			return err
		}
	}
	err := s.encoder.Encode(s.held)
	s.held, s.bytes = nil, 0
	return errors.Join(err, s.buffer.Flush())
}

func (s *Spool[T]) createFile() (err error) {
	if s.file, err = os.CreateTemp("", "twinfeed-spool-"); err != nil {
		return err
	}
	s.buffer = bufio.NewWriter(s.file)
	s.encoder = gob.NewEncoder(s.buffer)
	// Without a name, the file goes when the process does, however that ends.
	return os.Remove(s.file.Name())
}

// All yields the items in order. An error ends them.
func (s *Spool[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		each := func(items []T) bool {
			for _, item := range items {
				if !yield(item, nil) {
					return false
				}
			}
			return true
		}
		if s.file != nil {
			const toTheEnd = 1 << 62
			decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, toTheEnd))
			for read := len(s.held); read < s.count; {
				var items []T
				if err := decoder.Decode(&items); err != nil {
					yield(*new(T), err)
					return
				}
				if read += len(items); !each(items) {
					return
				}
			}
		}
		each(s.held)
	}
}

// Close empties the spool.
func (s *Spool[T]) Close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing in it is wanted any more.
	}
	*s = Spool[T]{}
}
