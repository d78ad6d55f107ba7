package sourcemaps

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// MaxFileSize is the size of the largest script or map that ReadFile reads.
const MaxFileSize = 512 << 20

// A Loader returns the text at a location, which is an absolute path or a URL:
// a script as the runtime saw it, an external map, or an original file.
type Loader func(location string) ([]byte, error)

// ReadFile is the Loader for files on disk. It never fetches a URL.
func ReadFile(location string) ([]byte, error) {
	if !filepath.IsAbs(location) {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", location, MaxFileSize>>20)
	}
	return os.ReadFile(location)
}

// A scheme has two letters or more, which tells it from a Windows drive.
var scheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:`)

func isURL(location string) bool { return scheme.MatchString(location) }

// resolve returns the location that a reference means in the file at base.
func resolve(base, reference string) string {
	if isURL(reference) {
		return fromFileURL(reference)
	}
	if isURL(base) {
		from, err := url.Parse(base)
		if err != nil {
			return reference
		}
		to, err := from.Parse(reference)
		if err != nil { // a bare percent sign
			to = from.ResolveReference(&url.URL{Path: reference})
		}
		return fromFileURL(to.String())
	}
	// References are URLs, but many tools write paths in them unescaped.
	if unescaped, err := url.PathUnescape(reference); err == nil {
		reference = unescaped
	}
	if reference = filepath.FromSlash(reference); filepath.IsAbs(reference) {
		return filepath.Clean(reference)
	}
	return filepath.Join(filepath.Dir(base), reference)
}

func fromFileURL(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "file" {
		return location
	}
	if drivePath := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drivePath) != "" {
		return filepath.FromSlash(drivePath)
	}
	return filepath.FromSlash(parsed.Path)
}

// mapReference returns what a script's sourceMappingURL comment names, or "".
// Only comments at the end count, which tells them from a string that holds one.
func mapReference(script string) string {
	const key = "sourceMappingURL="
	for script != "" {
		script = strings.TrimRight(script, " \t\r\n")
		start := strings.LastIndexByte(script, '\n') + 1
		line := script[start:]
		if at := strings.LastIndex(line, key); at >= 0 {
			opening := strings.TrimRight(line[:at], " \t")
			reference := strings.TrimSpace(strings.TrimSuffix(line[at+len(key):], "*/"))
			isComment := strings.HasSuffix(opening, "//#") || strings.HasSuffix(opening, "//@") || strings.HasSuffix(opening, "/*#")
			if isComment && !strings.ContainsAny(reference, "\"'`") {
				return reference
			}
		}
		if !strings.HasPrefix(strings.TrimSpace(line), "//") {
			break
		}
		script = script[:start]
	}
	return ""
}

// decodeDataURL returns the content of a data: URL.
func decodeDataURL(reference string) ([]byte, error) {
	header, content, found := strings.Cut(reference, ",")
	if !found {
		return nil, errors.New("its data URL has no content")
	}
	if strings.HasSuffix(header, ";base64") {
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(content, "="))
	}
	content, err := url.PathUnescape(content)
	return []byte(content), err
}
