"""Where boards come from: files, images, and the generators that trial lists describe."""
