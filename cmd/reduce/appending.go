package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"strings"
)

// outputFile describes standard output, if it is an ordinary file.
func outputFile() (fs.FileInfo, bool) {
	info, err := os.Stdout.Stat()
	return info, err == nil && info.Mode().IsRegular()
}

// syncOutput keeps a checkpoint from getting ahead of the disk.
func syncOutput(context.Context) ([]byte, error) {
	if _, ok := outputFile(); ok {
		return nil, os.Stdout.Sync()
	}
	return nil, nil
}

// mendTornLine prepares a file that is being appended to. Part of a message at its
// end is removed, since a durable subscriber gets that one again. Any other
// unfinished line is ended.
func mendTornLine() error {
	info, ok := outputFile()
	if !ok || info.Size() == 0 {
		return nil
	}
	const longestLine = 8 << 20
	end := make([]byte, min(info.Size(), longestLine))
	if file, err := os.Open("/proc/self/fd/1"); err == nil { // The shell opened it only for writing.
		defer file.Close()
		if _, err := file.ReadAt(end, info.Size()-int64(len(end))); err == nil {
			return endLine(end[bytes.LastIndexByte(end, '\n')+1:], info.Size())
		}
	}
	return nil
}

func endLine(line []byte, size int64) (err error) {
	const opening = `{"schema":`
	switch {
	case len(line) == 0:
	case strings.HasPrefix(opening, string(line[:min(len(line), len(opening))])) && !json.Valid(line):
		if err = os.Stdout.Truncate(size - int64(len(line))); err == nil {
			_, err = os.Stdout.Seek(0, io.SeekEnd)
		}
	default:
		_, err = os.Stdout.WriteString("\n")
	}
	return err
}
