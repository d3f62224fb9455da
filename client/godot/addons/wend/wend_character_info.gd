class_name WendCharacterInfo
extends RefCounted
## What a [WendClient] knows of a character in view. The client keeps it up to date.

## Some of the properties may have changed.
signal changed
## The character has reached the end of its way.
signal arrived(status: WendWay.Status)

## The number that commands take.
var id: int
## Whether it belongs to this client.
var owned: bool
var radius: float
## The game's own bytes, such as a name.
var data: PackedByteArray
## Whether a host wrote [member data], so that no player can have made it up.
var trusted: bool
## Bit N is set if it holds key N.
var keys: int
var layer: int
## The [code]sub[/code] of its owner's token. Only hosts are told it.
var identity: String
