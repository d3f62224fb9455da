#!/usr/bin/env bash
# Runs the SDK that install-dotnet.sh put in $WEND_TOOLS/dotnet.
#
# Usage: dotnet.sh ARGUMENT...
set -euo pipefail
folder=$WEND_TOOLS/dotnet
program=$(realpath "$folder/dotnet")
export DOTNET_ROOT=${program%/*}

# It sends no telemetry, and looks for no updates.
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1 NuGetAudit=false
# It leaves no build server running.
export MSBUILDDISABLENODEREUSE=1 DOTNET_CLI_USE_MSBUILD_SERVER=0 UseSharedCompilation=false
# It writes nothing to the user's home.
export HOME=$folder/home DOTNET_CLI_HOME=$folder/home XDG_DATA_HOME=$folder/home
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=false
# It needs neither ICU nor LTTng, and spends no time on profiling short runs.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_LTTNG=0 DOTNET_EnableDiagnostics=0
export DOTNET_NOLOGO=1 DOTNET_TieredPGO=0 DOTNET_TC_CallCountingDelayMs=FFFF DOTNET_gcServer=0

mkdir -p "$HOME"
exec "$program" "$@"
