"""From a tree's scores to edge points, and from those to circles, ellipses and parabolas."""
