package revision

import (
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// evaluateLinks follows junctions too, which npm creates for workspaces and filepath.EvalSymlinks does not follow.
func evaluateLinks(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(file.Fd()), &buffer[0], uint32(len(buffer)), 0); err != nil {
		return "", err
	}
	final := windows.UTF16ToString(buffer)
	if share, isRemote := strings.CutPrefix(final, `\\?\UNC\`); isRemote {
		return `\\` + share, nil
	}
	return strings.TrimPrefix(final, `\\?\`), nil
}

// createLink creates a junction, which needs no privilege. Only a link to a file must be
// symbolic, and package managers create none on Windows.
func createLink(target, path string) error {
	if exists(target) && !isDirectory(target) {
		return os.Symlink(target, path)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	directory, err := winio.OpenForBackup(path, windows.GENERIC_WRITE, 0, windows.OPEN_EXISTING)
	if err != nil {
		return err
	}
	defer directory.Close()
	data := winio.EncodeReparsePoint(&winio.ReparsePoint{Target: target, IsMountPoint: true})
	var returnedBytes uint32
	err = windows.DeviceIoControl(windows.Handle(directory.Fd()), windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returnedBytes, nil)
	if err != nil {
		return &os.LinkError{Op: "junction", Old: target, New: path, Err: err}
	}
	return nil
}
