package host

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// firstDescriptor is the number of the first file that a program opens, after the three standard ones.
const firstDescriptor = 3

func (h *Host) fileNatives() []native {
	// onPath makes the native for an operation on a path that has no result.
	onPath := func(syscall string, operation func(string) error) func(call) Value {
		return func(c call) Value { return h.outcome(value.Undefined, operation(c.text(0)), syscall, c.text(0)) }
	}
	onTwoPaths := func(syscall string, operation func(_, _ string) error) func(call) Value {
		return func(c call) Value {
			return h.outcome(value.Undefined, operation(c.text(0), c.text(1)), syscall, c.text(0), c.text(1))
		}
	}
	stat := func(syscall string, read func(string) (fs.FileInfo, error)) func(call) Value {
		return func(c call) Value {
			info, err := read(c.text(0))
			return h.outcome(h.fileFacts(info), err, syscall, c.text(0))
		}
	}
	return []native{
		{"open", h.open},
		{"close", func(c call) Value {
			err := h.files[c.integer(0)].Close()
			delete(h.files, c.integer(0))
			return h.outcome(value.Undefined, err, "close")
		}},
		{"read", h.read},
		{"readAll", func(c call) Value {
			// Reading a byte past the heap's limit makes the copy fail, before an endless file can exhaust memory.
			data, err := io.ReadAll(io.LimitReader(h.reader(c.integer(0)), int64(h.agent.Limit())+1))
			return h.outcome(h.newBuffer(data), err, "read")
		}},
		{"sync", func(c call) Value { return h.outcome(value.Undefined, h.files[c.integer(0)].Sync(), "fsync") }},
		{"fstat", func(c call) Value {
			info, err := h.files[c.integer(0)].Stat()
			return h.outcome(h.fileFacts(info), err, "fstat")
		}},
		{"stat", stat("stat", os.Stat)},
		{"lstat", stat("lstat", os.Lstat)},
		{"access", func(c call) Value {
			return h.outcome(value.Undefined, access(c.text(0), c.integer(1)), "access", c.text(0))
		}},
		{"readdir", h.readdir},
		{"mkdir", h.mkdir},
		{"mkdtemp", func(c call) Value {
			path := c.text(0) + rand.Text()[:6]
			return h.outcome(h.agent.String(path), os.Mkdir(path, 0o700), "mkdtemp", path)
		}},
		{"unlink", onPath("unlink", syscall.Unlink)},
		{"rmdir", onPath("rmdir", syscall.Rmdir)},
		{"removeAll", onPath("rm", os.RemoveAll)},
		{"rename", onTwoPaths("rename", os.Rename)},
		{"symlink", onTwoPaths("symlink", os.Symlink)},
		{"realpath", func(c call) Value {
			path, err := filepath.Abs(c.text(0))
			if err == nil {
				path, err = filepath.EvalSymlinks(path)
			}
			return h.outcome(h.agent.String(path), err, "lstat", c.text(0))
		}},
	}
}

// openFlags turns letters such as "a+" into the system's flags.
func openFlags(letters string) int {
	flags := map[byte]int{'w': os.O_WRONLY | os.O_CREATE | os.O_TRUNC, 'a': os.O_WRONLY | os.O_CREATE | os.O_APPEND}[letters[0]]
	if strings.Contains(letters, "+") {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	if strings.Contains(letters, "x") {
		flags |= os.O_EXCL
	}
	if strings.Contains(letters, "s") {
		flags |= os.O_SYNC
	}
	return flags
}

func (h *Host) open(c call) Value {
	file, err := os.OpenFile(c.text(0), openFlags(c.text(1)), fs.FileMode(c.integer(2))&fs.ModePerm)
	if err != nil {
		return h.systemError(err, "open", c.text(0))
	}
	descriptor := firstDescriptor
	for h.files[descriptor] != nil {
		descriptor++
	}
	h.files[descriptor] = file
	return value.Int(descriptor)
}

// reader returns the file for a descriptor. One that is not open is a nil *os.File, whose methods fail.
func (h *Host) reader(descriptor int) io.Reader {
	if descriptor == 0 {
		return h.options.Stdin
	}
	return h.files[descriptor]
}

func (h *Host) read(c call) Value {
	reader := h.reader(c.integer(0))
	if position := c.integer(2); position >= 0 {
		reader = io.NewSectionReader(h.files[c.integer(0)], int64(position), int64(len(c.bytes(1))))
	}
	n, err := reader.Read(c.bytes(1))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return h.outcome(value.Int(n), err, "read")
}

func (h *Host) write(c call) Value {
	var n int
	var err error
	descriptor, position := c.integer(0), c.integer(2)
	switch {
	case h.standardWriter(descriptor) != nil:
		n, err = h.writeStandard(descriptor, c.bytes(1))
	case position >= 0:
		n, err = h.files[descriptor].WriteAt(c.bytes(1), int64(position))
	default:
		n, err = h.files[descriptor].Write(c.bytes(1))
	}
	return h.outcome(value.Int(n), err, "write")
}

func (h *Host) writeStandard(descriptor int, data []byte) (int, error) {
	h.thread.family.output.Lock()
	defer h.thread.family.output.Unlock()
	return h.standardWriter(descriptor).Write(data)
}

func (h *Host) readdir(c call) Value {
	entries, err := os.ReadDir(c.text(0))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return h.outcome(h.stringArray(names), err, "scandir", c.text(0))
}

// mkdir returns the first folder that it had to make, when it may make several.
func (h *Host) mkdir(c call) Value {
	path := c.text(0)
	if !c.flag(1) {
		return h.outcome(value.Undefined, os.Mkdir(path, 0o777), "mkdir", path)
	}
	first := value.Undefined
	for folder := filepath.Clean(path); folder != filepath.Dir(folder) && access(folder, 0) != nil; folder = filepath.Dir(folder) {
		first = h.agent.String(folder)
	}
	return h.outcome(first, os.MkdirAll(path, 0o777), "mkdir", path)
}

func (h *Host) fileFacts(info fs.FileInfo) Value {
	if info == nil {
		return value.Undefined
	}
	kind := map[fs.FileMode]int{0: 0o100000, fs.ModeDir: 0o40000, fs.ModeSymlink: 0o120000}[info.Mode().Type()]
	return h.object(
		field{"mode", value.Int(kind | int(info.Mode().Perm()))},
		field{"size", value.Int(int(info.Size()))},
		field{"mtimeMs", h.agent.Number(float64(info.ModTime().UnixMicro()) / 1000)},
	)
}

// outcome returns result, or throws the error of a system call.
func (h *Host) outcome(result Value, err error, syscall string, paths ...string) Value {
	if err != nil {
		return h.systemError(err, syscall, paths...)
	}
	return result
}

// systemErrors gives Node's code and text for the errors that files commonly meet.
var systemErrors = map[syscall.Errno][2]string{
	syscall.EACCES:       {"EACCES", "permission denied"},
	syscall.EBADF:        {"EBADF", "bad file descriptor"},
	syscall.EEXIST:       {"EEXIST", "file already exists"},
	syscall.EINVAL:       {"EINVAL", "invalid argument"},
	syscall.EISDIR:       {"EISDIR", "illegal operation on a directory"},
	syscall.ELOOP:        {"ELOOP", "too many symbolic links encountered"},
	syscall.EMFILE:       {"EMFILE", "too many open files"},
	syscall.ENAMETOOLONG: {"ENAMETOOLONG", "name too long"},
	syscall.ENOENT:       {"ENOENT", "no such file or directory"},
	syscall.ENOSPC:       {"ENOSPC", "no space left on device"},
	syscall.ENOTDIR:      {"ENOTDIR", "not a directory"},
	syscall.ENOTEMPTY:    {"ENOTEMPTY", "directory not empty"},
	syscall.EPERM:        {"EPERM", "operation not permitted"},
	syscall.EPIPE:        {"EPIPE", "broken pipe"},
	syscall.EROFS:        {"EROFS", "read-only file system"},
	syscall.EXDEV:        {"EXDEV", "cross-device link not permitted"},
}

func (h *Host) systemError(err error, operation string, paths ...string) Value {
	a := h.agent
	var number syscall.Errno
	if !errors.As(err, &number) && errors.Is(err, fs.ErrInvalid) {
		number = syscall.EBADF
	}
	known, found := systemErrors[number]
	if !found {
		known = [2]string{"UNKNOWN", err.Error()}
	}
	message := fmt.Sprintf("%s: %s, %s", known[0], known[1], operation)
	if len(paths) > 0 {
		message += " '" + strings.Join(paths, "' -> '") + "'"
	}
	failure := a.NewError(a.Intrinsic(ecmascript.ErrorPrototype), message)
	details := []field{{"errno", value.Int(-int(number))}, {"code", a.String(known[0])}, {"syscall", a.String(operation)}}
	for i, path := range paths {
		details = append(details, field{[]string{"path", "dest"}[i], a.String(path)})
	}
	for _, detail := range details {
		a.Put(failure, a.Key(detail.name), detail.value, heap.Plain)
	}
	return value.Throw(failure)
}
