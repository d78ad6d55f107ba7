package instance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
)

// digestVersion is that of the hash in digest.cjs.
const digestVersion = 2

// A driverResponse is what driver.cjs says to a request.
type driverResponse struct {
	Error   string `json:"error"`
	Digest  string `json:"digest"`
	Unknown string `json:"unknown"` // why there is no digest
}

// LoadWorkload has the driver load the config's file and call its setup.
func LoadWorkload(ctx context.Context, thread *recorder.Thread, config Config) error {
	thread.Meter.SendRelease()
	if err := AwaitTrue(ctx, thread.Conn, "gcprof.load !== undefined", 0); err != nil {
		return err
	}
	_, err := callDriver(ctx, thread, "load", config.File, append([]string{}, config.Args...))
	if err == nil {
		return nil
	}
	// Node does not put the position in the error of an import.
	if message, found := strings.CutPrefix(err.Error(), "loading it threw SyntaxError"); found {
		if position := findSyntaxError(config.File); position != "" {
			message, _, _ = strings.Cut(message, " at ")
			return fmt.Errorf("SyntaxError%s at %s", message, position)
		}
	}
	return err
}

// DigestOutput gives the recording the digest of the workload's output.
func DigestOutput(ctx context.Context, thread *recorder.Thread, recording *model.Recording) error {
	output, err := callDriver(ctx, thread, "output")
	recording.Digest, recording.DigestUnknown, recording.DigestVersion = output.Digest, output.Unknown, digestVersion
	return err
}

// QuitWorkload makes a workload that is between turns exit, which runs its exit listeners.
func QuitWorkload(thread *recorder.Thread) {
	ctx, cancel := context.WithTimeout(context.Background(), process.GracePeriod)
	defer cancel()
	_ = thread.Conn.Evaluate(ctx, "gcprof.quit()", nil) // it may have died
}

// callDriver calls one of the driver's functions, which runs the user's code and may never return.
func callDriver(ctx context.Context, thread *recorder.Thread, function string, args ...any) (response driverResponse, err error) {
	if err := thread.Await(ctx, fmt.Sprintf("gcprof.%s(...%s)", function, EncodeJSON(append([]any{}, args...))), &response); err != nil {
		return driverResponse{}, err
	}
	if response.Error != "" {
		return response, errors.New(response.Error)
	}
	return response, nil
}

// EncodeJSON writes strings, and lists and maps of plain values, as a JavaScript literal.
func EncodeJSON(value any) []byte {
	text, _ := json.Marshal(value) // those cannot fail
	return text
}

// findSyntaxError says where a file, or one that it imports, does not parse. It returns "" if all of them do.
func findSyntaxError(file string) string {
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{file}, AbsWorkingDir: filepath.Dir(file), Bundle: true,
		Packages: api.PackagesExternal, Platform: api.PlatformNode, Format: api.FormatESModule,
	})
	if len(built.Errors) == 0 || built.Errors[0].Location == nil {
		return ""
	}
	location := built.Errors[0].Location
	return fmt.Sprintf("%s:%d:%d", filepath.Join(filepath.Dir(file), location.File), location.Line, location.Column+1)
}
