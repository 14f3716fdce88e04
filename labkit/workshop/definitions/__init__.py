"""What a workshop is made from: the tinkerer's character, the familiar, the items and the room."""
