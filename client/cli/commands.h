// The subcommands of `wend-client`. `argv[0]` is the subcommand, and each returns the exit status.
#pragma once

int command_walk(int argc, char **argv);
int command_watch(int argc, char **argv);
int command_edit(int argc, char **argv);
int command_script(int argc, char **argv);
int command_bots(int argc, char **argv);
int command_replay(int argc, char **argv);
