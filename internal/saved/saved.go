// Package saved opens profiles that are on disk: gcprof's recordings, the .heapprofile
// files of DevTools and node --heap-prof, and DevTools' performance traces.
package saved

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/sourcemaps"
	"gcprof/internal/traceevent"
)

// MaxSize is the size of the largest profile, before and after it is unzipped.
const MaxSize = 1 << 30

var errTooLarge = fmt.Errorf("it is larger than the %d GiB that gcprof reads", MaxSize>>30)

// Open reads the profiles, and merges them if there are several.
func Open(paths ...string) (*model.Recording, error) {
	runs := make([]model.Labelled, len(paths))
	for i, path := range paths {
		recording, err := open(path)
		if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = ofPath.Err
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		runs[i] = model.Labelled{Label: path, Recording: recording}
	}
	return model.Merge(runs)
}

func open(path string) (*model.Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := readAll(file, info.Size())
	if err != nil {
		return nil, err
	}
	recording, isOwn, err := decode(data)
	if err == nil && !isOwn {
		recording.Target = filepath.Base(path)
		sourcemaps.New(unchangedSince(info.ModTime())).Rewrite(recording)
	}
	return recording, err
}

func readAll(from io.Reader, expected int64) ([]byte, error) {
	if expected > MaxSize {
		return nil, errTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(from, MaxSize+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxSize {
		return nil, errTooLarge
	}
	return content.Bytes(), nil
}

// decode tells the formats apart by content. A recording of gcprof's own has been through source maps already.
func decode(data []byte) (r *model.Recording, isOwn bool, err error) {
	if isZipped(data) {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = readAll(unzipped, int64(len(data)))
		}
		switch {
		case errors.Is(err, errTooLarge):
			return nil, false, err
		case err != nil:
			return nil, false, fmt.Errorf("truncated or damaged (%w)", err)
		case isZipped(data):
			return nil, false, errors.New("it is zipped twice; unzip it once")
		}
	}
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) { // as PowerShell saves text
		if data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, false, err
		}
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	switch {
	case len(text) == 0:
		return nil, false, errors.New("the file is empty")
	case text[0] == '[' || text[0] == '{':
		// The search spares a large .heapprofile a second parse.
		if text[0] == '[' || bytes.Contains(text, []byte(`"traceEvents"`)) {
			if r, err = traceevent.Read(text); !errors.Is(err, traceevent.ErrNotTrace) {
				return r, false, err
			}
		}
		r, err = sampler.ReadHeapProfile(text)
		return r, false, err
	}
	r, err = model.Read(bytes.NewReader(data))
	return r, true, err
}

func isZipped(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// unchangedSince reads only files that are no newer than a profile. The map of a later build would give wrong lines.
func unchangedSince(profiled time.Time) sourcemaps.Loader {
	const copying = 2 * time.Second // files that were copied together are about as old as each other
	return func(location string) ([]byte, error) {
		if info, err := os.Stat(location); err == nil && info.ModTime().After(profiled.Add(copying)) {
			return nil, errors.New("it is newer than the profile")
		}
		return sourcemaps.ReadFile(location)
	}
}
